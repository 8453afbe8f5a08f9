"""The two intermediate forms, `Network` and `Netlist`. NumPy only."""
