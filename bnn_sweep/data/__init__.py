"""Data sets and users' tables: reading, splitting, and fitting the encoder."""
