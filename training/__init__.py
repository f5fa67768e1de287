"""Rebuilds the weights of IdentifyNuclei: `python -m training --help`."""
