"""Having Cycles evaluate a material into a texture, on copies in a scene of their own."""
