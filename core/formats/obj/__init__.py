"""Wavefront OBJ: its text, and the three dialects that give it a meaning."""
