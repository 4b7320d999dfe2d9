"""What tests need from outside, and a few ways to look at results."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from luanti_obj.core import load_as_luanti
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("LUANTI_OBJ_CORPUS", ROOT.parent / "shared" / "corpus"))
DEBIAN_DATA = Path("/usr/share/games/minetest")

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\n"
FACE = "f 1/1/1 2/2/1 3/3/1\n"


def need(present, what):
    """Skip on a user's machine, but fail in CI, where a skip would hide a gap."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def is_ours(name):
    return name.split("/")[0] in ("cases", "faults")


def corpus(name):
    """Other people's files are not in the repository. CI may do without them only if it says so."""
    if is_ours(name):
        return ROOT / "tests/corpus" / name
    if CORPUS.name == "none":
        pytest.skip("needs other people's files, and LUANTI_OBJ_CORPUS is none")
    need(CORPUS.is_dir(), f"the corpus at {CORPUS}; set LUANTI_OBJ_CORPUS")
    return CORPUS / name


def fault(name):
    return corpus(f"faults/{name}")


def expected(folder, file="expected.json"):
    return json.loads(corpus(f"{folder}/{file}").read_text())


def names_in(folder, keep=lambda entry: True):
    """For parametrising. Without the corpus there is one case, which says that it is missing."""
    if not (is_ours(folder) or CORPUS.is_dir()):
        return ["absent"]
    return [name for name, entry in expected(folder).items() if keep(entry)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def groups(count):
    return TRIANGLE + "".join(f"g g{number}\n{FACE}" for number in range(count))


def cube(reverse=(), normal_length=1):
    """Text of a node's cube, in quads, of which those numbered in `reverse` look inward."""
    sides = (-0.5, 0.5)
    text = "".join(f"v {x} {y} {z}\n" for x in sides for y in sides for z in sides)
    text += "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    normals = np.eye(3).repeat(2, axis=0) * np.tile([[-1], [1]], (3, 1)) * normal_length + 0
    text += "".join(f"vn {x:g} {y:g} {z:g}\n" for x, y, z in normals)
    for side, corners in enumerate(("1243", "5786", "1562", "3487", "1375", "2684")):
        words = [f"{corner}/{uv}/{side + 1}" for uv, corner in enumerate(corners, 1)]
        text += f"f {' '.join(words[:: -1 if side in reverse else 1])}\n"
    return text


def mod(folder, model, fields=""):
    """The mod `m`, with one red node whose definition also has `fields`. Returns the model's path."""
    usual = 'drawtype = "mesh", paramtype = "light", mesh = "m_a.obj", tiles = {"m_a.png"}'
    write(folder / "m/init.lua", f'core.register_node("m:a", {{{usual}, {fields}}})')
    Image.new("RGB", (4, 4), "red").save(write(folder / "m/textures/m_a.png", ""))
    return write(folder / "m/models/m_a.obj", model)


def loose_triangles(count):
    """Text of triangles that share no vertex."""
    points = np.random.default_rng(0).random((3 * count, 3))
    vertices = "v %.6f %.6f %.6f\n" * len(points) % tuple(points.ravel().tolist())
    faces = "f %d/1/1 %d/1/1 %d/1/1\n" * count % tuple(range(1, 3 * count + 1))
    return f"{vertices}vt 0 0\nvn 0 0 1\n{faces}"


def codes(findings, *severities):
    return {found.code for found in findings if not severities or found.severity in severities}


def names(path):
    return [slot.name for slot in load_as_luanti(path).slots]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def corner_values(model):
    """A row of position, UV and normal for each corner. What is missing is NaN."""
    pairs = (
        (model.positions, model.corner_positions),
        (model.uvs, model.corner_uvs),
        (model.normals, model.corner_normals),
    )
    return np.hstack(
        [np.vstack([table, np.full(table.shape[1], np.nan)])[indices] for table, indices in pairs]
    )


def signed_volume(slot):
    a, b, c = slot.positions.astype(float)[slot.indices.T]
    return (a * np.cross(b, c)).sum() / 6


def blocks(boxes):
    """Text of closed cuboids."""
    sides = ("1243", "5786", "1562", "3487", "1375", "2684")
    text = ""
    for box in boxes:
        text += "".join(f"v {x} {y} {z}\n" for x in box[::3] for y in box[1::3] for z in box[2::3])
        text += "".join("f " + " ".join(str(int(n) - 9) for n in side) + "\n" for side in sides)
    return text
