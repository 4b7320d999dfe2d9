"""Blitz3D's format, which every release of the game loads with its animation."""
