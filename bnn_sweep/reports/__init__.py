"""Figures, tables and the HTML report, from runs alone."""
