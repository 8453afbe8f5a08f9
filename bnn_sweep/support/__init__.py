"""Errors, progress, files and external tools."""
