"""Where spots lie in their nuclei."""
