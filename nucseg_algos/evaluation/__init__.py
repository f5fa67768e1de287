"""Scores against true labels."""
