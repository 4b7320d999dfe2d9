"""Comparing what the game draws of two OBJ files."""

import numpy as np
from luanti_obj.core import load_as_luanti


def drawn_triangles(source):
    """For each slot, the position, UV and normal at the corners of its triangles that have area."""
    slots = load_as_luanti(source).slots
    is_recomputed = not all(slot.normals[0].any() for slot in slots)
    drawn = []
    for slot in slots:
        a, b, c = slot.positions.astype(float)[slot.indices.T]
        areas = np.cross(b - a, c - a)
        sizes = np.linalg.norm(areas, axis=1, keepdims=True)
        normals = slot.normals
        if is_recomputed:  # as the client does when a slot starts with a zero normal
            normals = np.zeros(normals.shape)
            np.add.at(normals, slot.indices, (areas / np.maximum(sizes, 1e-30))[:, None])
        # Writing brings normals to length one, and `check` reports those that are not.
        normals = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        values = np.hstack([slot.positions, slot.uvs, normals])
        drawn.append(values[slot.indices[sizes[:, 0] > 1e-5 * np.abs(slot.bbox).max() ** 2]])
    return drawn


def differing_triangles(before, after, added=0):
    """Count the triangles that look different, apart from those added at the end."""
    old, new = drawn_triangles(before), drawn_triangles(after)
    new[-1] = new[-1][: len(new[-1]) - added]
    assert [len(slot) for slot in old] == [len(slot) for slot in new]
    old, new = np.vstack(old), np.vstack(new)
    errors = np.abs(old - new)
    errors[~old[..., 5:].any(axis=2), 5:] = 0  # a zero normal is a fault, which writing mends
    return int((errors > [2e-5] * 5 + [1e-2] * 3).any(axis=(1, 2)).sum())
