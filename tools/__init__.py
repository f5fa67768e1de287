"""Scripts that build the environment, the pipelines and the pictures."""
