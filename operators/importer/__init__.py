"""From a model to objects and materials in the scene."""
