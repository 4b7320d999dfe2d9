"""From files to Blender's objects, meshes and materials."""
