"""Fewer slots that look the same."""

from dataclasses import replace

import numpy as np
import pytest
from luanti_obj.core import read_obj
from luanti_obj.core.engine.limits import MAX_TEXTURE_SIDE
from luanti_obj.core.findings import Findings
from luanti_obj.core.model import appearance_of
from luanti_obj.core.slot_appearance import Alpha, Appearance, Picture, strip_of
from luanti_obj.core.textures.slot_merging import merge_slots

from support import groups, write


@pytest.fixture
def merged(tmp_path):
    """A triangle for each look, brought down to one slot if that can be done."""

    def run(*looks):
        model = read_obj(write(tmp_path / "a.obj", groups(len(looks))))
        slots = [
            replace(slot, _appearance=look) for slot, look in zip(model.slots, looks, strict=True)
        ]
        return merge_slots(replace(model, slots=tuple(slots)), 1, Findings())

    return run


def showing(color, size=(2, 2), **fields):
    return Appearance(picture=Picture.of("a", np.full((*size, 4), color, np.uint8)), **fields)


def test_translucent_faces_go_last_in_their_slot(merged):
    model = merged(showing((9, 0, 0, 128), alpha=Alpha.BLEND), showing((0, 9, 0, 255)))
    atlas = appearance_of(model.slots[0]).picture.pixels[::-1]
    middles = model.uvs[model.corner_uvs].reshape(-1, 3, 2).mean(axis=1) * atlas.shape[1::-1]
    assert [atlas[int(v), int(u), 3] for u, v in middles] == [255, 128]


def test_a_lamp_still_shines_beside_a_dark_material(merged):
    [slot] = merged(showing(1), showing(2, light=0.5)).slots
    assert appearance_of(slot).light == 0.5


def test_slots_that_cull_differently_stay_apart(merged):
    slots = merged(showing(255), showing(255, backface_culling=True)).slots
    assert [appearance_of(slot).backface_culling for slot in slots] == [False, True]


def test_an_opaque_material_gets_no_holes_from_its_images_alpha(merged):
    [slot] = merged(showing((9, 0, 0, 0)), showing((0, 9, 0, 255), alpha=Alpha.CLIP)).slots
    assert appearance_of(slot).picture.pixels[..., 3].min() == 255


def test_an_animated_atlas_is_no_taller_than_the_game_allows(merged):
    frames = MAX_TEXTURE_SIDE // 16
    looks = [showing(value, (16 * frames, 16)) for value in (1, 2)]
    [slot] = merged(
        *(replace(each, tile=strip_of(each.picture, frames, 1)) for each in looks)
    ).slots
    assert max(appearance_of(slot).picture.size) <= MAX_TEXTURE_SIDE
