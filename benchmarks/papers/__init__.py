"""Regenerates the evidence of Gudla 2008 and Lin 2003: `make papers DATA=folder`."""
