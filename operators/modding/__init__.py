"""A whole scene as a mod, and trying a model in the game."""
