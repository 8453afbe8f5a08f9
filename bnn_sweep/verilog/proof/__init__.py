"""Proves by its structure that a parsed circuit equals its `Network`. It shares no logic with the compiler."""
