"""Geometry that knows no file format: spaces, triangles, normals, merging and boxes."""
