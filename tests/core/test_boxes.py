import numpy as np
import pytest
from luanti_obj.core import read_obj
from luanti_obj.core.geometry.box_fitting import fit_boxes

from support import blocks, corpus, names_in
from survey import covers, volume

LEGS = [(x, 0, z, x + 0.11, 0.7, z + 0.11) for x in (0.03, 0.86) for z in (0.03, 0.86)]
TABLE = [(0, 0.7, 0, 1, 0.81, 1), *LEGS]


def rounded(boxes):
    return sorted(np.round(np.array(boxes, float), 5).tolist())


def test_stairs_are_two_boxes():
    boxes = fit_boxes(read_obj(corpus("luanti/minetest_game/stairs_stair.obj")), 8)
    assert (len(boxes), volume(boxes)) == (2, 0.75)


@pytest.mark.parametrize("with_ends", [True, False])
def test_a_table_is_exact_even_off_the_grid(with_ends):
    lines = blocks(TABLE).splitlines()
    # Each block is 8 vertices and 6 faces, of which the third and fourth are its ends.
    kept = [line for n, line in enumerate(lines) if with_ends or n < 14 or n % 14 not in (10, 11)]
    assert rounded(fit_boxes(read_obj("\n".join(kept).encode()), 8)) == rounded(TABLE)


@pytest.mark.parametrize("limit", [1, 2, 4])
def test_with_too_few_boxes_the_model_is_still_covered(limit):
    model = read_obj(blocks(TABLE).encode())
    boxes = fit_boxes(model, limit)
    assert len(boxes) <= limit
    assert covers(boxes, model)
    assert (boxes * 16 == np.round(boxes * 16)).all()


def test_a_flat_sheet_gets_a_thickness():
    model = read_obj(b"v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n")
    assert fit_boxes(model, 8).tolist() == [[0, 0, 0, 1, 0.0625, 1]]


def test_a_slope_is_followed():
    model = read_obj(b"v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 1\nf 1 2 3 4\n")
    assert volume(fit_boxes(model, 4)) < 0.35
    assert not covers(fit_boxes(model, 4)[1:], model)


@pytest.mark.parametrize("name", names_in("luanti", lambda truth: truth["loads"]))
def test_every_fitted_set_covers_its_model(name):
    model = read_obj(corpus("luanti") / name)
    boxes = fit_boxes(model, 8)
    assert len(boxes) <= 8
    assert covers(boxes, model)
