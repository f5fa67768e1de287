"""Simulated fields and stacks with known labels, for samples and tests."""

from .field import Optics, SimulatedField, Stain, simulate_field
from .specimen import Layout
from .spots import simulate_spots

__all__ = ["Layout", "Optics", "SimulatedField", "Stain", "simulate_field", "simulate_spots"]
