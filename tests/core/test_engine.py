import numpy as np
import pytest
from luanti_obj.core import ObjError, load_as_luanti

from support import FACE, TRIANGLE, corpus, expected, names_in, signed_volume

# A NaN has no place in the loader's ordering of vertices, so its result depends on the C++ library.
UNDEFINED = ("number-nan.obj", "number-nan-first.obj")


@pytest.mark.parametrize(
    ("folder", "name"),
    [(f, name) for f in ("cases", "luanti") for name in names_in(f) if name not in UNDEFINED],
)
@np.errstate(invalid="ignore")
def test_agrees_with_the_real_loader(folder, name):
    truth = expected(folder)[name]
    mesh = load_as_luanti(corpus(folder) / name)
    assert (mesh.loads, mesh.error) == (truth["loads"], truth["error"])
    for slot, true_slot in zip(mesh.slots, truth["slots"], strict=True):
        corners = slot.indices.ravel()
        measured = {
            "vertices": slot.vertices,
            "triangles": slot.triangles,
            "bbox": slot.bbox,
            "area": slot.area,
            "signed_volume": signed_volume(slot),
            "uv_mean": slot.uvs[corners].mean(axis=0, dtype=float),
            "normal_mean": slot.normals[corners].mean(axis=0, dtype=float),
        }
        for field, value in true_slot.items():
            np.testing.assert_allclose(
                measured[field], np.array(value, float), 0, 2e-6, err_msg=field
            )


def test_slots_are_named_by_their_group():
    mesh = load_as_luanti(f"{TRIANGLE}{FACE}g lid top\n{FACE}g\n{FACE}".encode())
    assert [slot.name for slot in mesh.slots] == ["", "lid", "default"]


def test_a_file_that_cannot_be_opened_is_an_error(tmp_path):
    with pytest.raises(ObjError, match="No such file"):
        load_as_luanti(tmp_path / "absent.obj")
