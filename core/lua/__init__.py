"""Lua as data: reading literal tables without running anything, and writing them."""
