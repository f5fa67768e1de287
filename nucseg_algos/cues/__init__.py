"""From an image to a mask and a relief."""
