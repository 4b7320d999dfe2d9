"""Finding what will break or look wrong in the game."""
