"""From what Blender shows to files."""
