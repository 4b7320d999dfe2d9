"""Making textures and the UVs that go with them: palettes, atlases and unwrapping."""
