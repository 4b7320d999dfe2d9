"""What the reader and the writer of glTF share: its constants, and its space."""

import numpy as np

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MAX_VERTICES = 65_534
"""The game refuses a primitive with more."""

MIRROR = np.array([1, 1, -1], np.float32)
"""From glTF's space to the game's, and back."""
MIRROR_MATRIX = np.diag([1.0, 1, -1, 1])
