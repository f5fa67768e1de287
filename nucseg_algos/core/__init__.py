"""Input checks, resampling, labels and size estimation, shared by every method."""
