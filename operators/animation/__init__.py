"""Sampling how a model moves, as Blender evaluates it."""
