"""Every published model, imported and exported untouched."""

import numpy as np
import pytest
from luanti_obj.core import load_as_luanti, read_obj

from support import corner_values, corpus, expected, names_in, write

POSITION, UV, NORMAL = slice(0, 3), slice(3, 5), slice(5, 8)


def area_vector(points):
    points = points - points[0]
    return np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2


@pytest.mark.parametrize("name", names_in("luanti", lambda truth: truth["loads"]))
def test_the_game_gets_the_same_model(bpy, load, export, name):
    """Two differences are allowed: a face may be cut into other triangles of its own corners, and a
    corner whose normal was missing or zero may have any normal."""
    too_many_for_a_node = len(expected("luanti")[name]["slots"]) > 6
    load(corpus("luanti") / name, target="ENTITY" if too_many_for_a_node else "AUTO")
    path = export()
    for slot, truth in zip(
        load_as_luanti(path).slots, expected("luanti")[name]["slots"], strict=True
    ):
        np.testing.assert_allclose(slot.bbox, truth["bbox"], atol=5e-6)

    before, after = read_obj(corpus("luanti") / name), read_obj(path)
    corners = corner_values(before)
    with np.errstate(invalid="ignore"):
        corners[:, NORMAL] /= np.linalg.norm(corners[:, NORMAL], axis=1, keepdims=True)
    triangles = corner_values(after).reshape(-1, 3, 8)
    for values in (corners, triangles):
        values[..., UV] = np.where(np.isnan(values[..., UV]), (0, 1), values[..., UV])

    start = 0
    for face in np.argsort(before.face_slots, kind="stable"):
        own = corners[before.face_offsets[face] : before.face_offsets[face + 1]]
        cut = triangles[start : start + len(own) - 2]
        assert set(after.face_slots[start : start + len(cut)]) == {before.face_slots[face]}
        start += len(cut)
        error = np.abs(cut.reshape(-1, 1, 8) - own)
        same = (error[..., :5] < 5e-6).all(axis=2) & ~(error[..., NORMAL] > 3e-3).any(axis=2)
        assert same.any(axis=0).all() and same.any(axis=1).all(), (
            f"line {before.face_sources[face]}"
        )
        covered = sum(area_vector(triangle[:, POSITION]) for triangle in cut)
        np.testing.assert_allclose(covered, area_vector(own[:, POSITION]), atol=1e-4)
    assert start == len(triangles)


@pytest.mark.parametrize(
    "options",
    [
        {"target": "ENTITY", "origin": "FLOOR"},
        {"forward_axis": "NEGATIVE_X", "up_axis": "Z", "global_scale": 4},
        {"flip_x": True, "flip_v": True},
    ],
)
def test_a_plain_export_writes_the_model_back_as_it_was_read(
    load, export, reports, tmp_path, options
):
    source = corpus("luanti/minetest_game/chest_open.obj")
    load(write(tmp_path / "model.obj", source.read_bytes()), **options)
    reports()
    again = read_obj(export(triangulate=False))
    np.testing.assert_allclose(corner_values(again), corner_values(read_obj(source)), atol=2e-4)
    # As an entity the chest is a tenth of its size, which is worth a warning.
    assert [line for line in reports().splitlines() if "nodes across" not in line] == []


def test_another_target_rescales_and_warns(load, export, reports):
    source = corpus("luanti/minetest_game/stairs_stair.obj")
    load(source)
    assert load_as_luanti(export(target="ENTITY")).slots[0].bbox.tolist() == [[-5] * 3, [5] * 3]
    assert "imported with the target node" in reports()


def test_the_chest_keeps_its_slots_through_an_edit(load, export):
    source = corpus("luanti/minetest_game/chest_open.obj")
    chest = load(source)
    ends = ["Top", "Bottom", "Right-Left", "Back", "Front", "Inside"]
    assert [material.name.rpartition("_")[2] for material in chest.data.materials] == ends
    for vertex in chest.data.vertices:
        vertex.co.z += 0.1 * (vertex.co.z > 0.3)
    slots = load_as_luanti(export()).slots
    assert [slot.name.rpartition("_")[2] for slot in slots] == ends
    for slot, original in zip(slots, load_as_luanti(source).slots, strict=True):
        np.testing.assert_allclose(slot.bbox[:, [0, 2]], original.bbox[:, [0, 2]], atol=1e-6)
    assert slots[1].bbox[:, 1].tolist() == [-0.5, -0.5]
