"""Simulated fields and stacks with known labels, for samples and tests."""

from .field import Optics, SimulatedField, Stain, simulate_field
from .specimen import Layout

__all__ = ["Layout", "Optics", "SimulatedField", "Stain", "simulate_field"]
