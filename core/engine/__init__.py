"""The engine's limits, and what it makes of a model's slots in any format."""
