"""Which objects can be trusted as one whole nucleus."""
