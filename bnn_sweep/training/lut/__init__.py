"""The `lut` backend: networks whose neurons are the chip's own six-input truth tables."""
