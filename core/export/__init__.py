"""The part of an export that needs no Blender."""
