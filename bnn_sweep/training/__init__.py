"""The backends. Each takes a `Problem` and returns a `Network`."""
