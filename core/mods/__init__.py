"""Mods on disk: finding a model's definition and textures in one, and writing one."""
