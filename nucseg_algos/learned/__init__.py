"""Mask and relief from a small network that runs in NumPy."""
