"""What a model is, and reading its meshes from the scene."""
