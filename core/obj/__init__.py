"""OBJ and MTL text, to a model and back. What a dialect makes of it is decided elsewhere."""
