"""The part of an import that needs no Blender."""
