"""Building objects and materials in the scene from a model."""
