import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from luanti_obj.core import ObjError, Slot, load_as_luanti, read_obj, write_obj
from luanti_obj.core.geometry.coordinate_spaces import transform

from support import FACE, TRIANGLE, codes, contents, groups, loose_triangles, write

ARROW = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n"
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"


def test_golden_files(tmp_path):
    model = read_obj(f"{TRIANGLE}o Seat\nusemtl Old Oak\n{FACE}".encode(), "wavefront")
    header, vertices = "# Written by Luanti OBJ\n", TRIANGLE.split("vt")[0]
    for dialect, options, text in (
        ("luanti", {}, f"{header}{TRIANGLE}g Old_Oak\n{FACE}"),
        ("luanti", {"groups": "g_usemtl"}, f"{header}{TRIANGLE}g Old_Oak\nusemtl Old_Oak\n{FACE}"),
        ("wavefront", {}, f"{header}mtllib a.mtl\no Seat\n{TRIANGLE}usemtl Old_Oak\ns off\n{FACE}"),
        ("corona", {}, f"{vertices}vn 0 0 1\nvt 0 0 0\nvt 1 0 0\nvt 0 1 0\nUsemtl 1\n{FACE}"),
    ):
        write_obj(model, tmp_path / "a.obj", dialect, **options)
        assert (tmp_path / "a.obj").read_text() == text


@pytest.mark.parametrize("triangulate", [True, False])
@pytest.mark.parametrize("face", ["f 1 2 3 4", "f 1 4 3 2"])
def test_a_concave_face_keeps_its_area_and_side(tmp_path, face, triangulate):
    model = read_obj(ARROW.replace("f 1 2 3 4", face).encode())
    write_obj(model, tmp_path / "a.obj", triangulate=triangulate)
    [slot] = load_as_luanti(tmp_path / "a.obj").slots
    assert slot.area == 4
    assert slot.normals.tolist() == [[0, 0, 1 if face == "f 1 2 3 4" else -1]] * 4


@pytest.mark.parametrize(
    ("dialect", "sizes"),
    [("luanti", [4, 5, 4]), ("corona", [4, 3, 3, 3, 3, 3]), ("wavefront", [4, 5, 4])],
)
def test_without_triangulate_faces_that_are_drawn_correctly_stay(tmp_path, dialect, sizes):
    text = SQUARE + "v -1 0.5 0\nv 0 1 1\nf 1 2 3 4 5\nf 1 2 3 6\n"
    write_obj(read_obj(text.encode()), tmp_path / "a.obj", dialect, triangulate=False)
    assert read_obj(tmp_path / "a.obj", dialect).face_sizes.tolist() == sizes


def test_an_oversized_slot_continues_after_the_last(tmp_path):
    text = "g big\n" + loose_triangles(50_000) + "g small\nf 1/1/1 2/1/1 3/1/1\n"
    [found] = write_obj(read_obj(text.encode()), tmp_path / "a.obj")
    slots = load_as_luanti(tmp_path / "a.obj").slots
    assert [(slot.name, slot.vertices) for slot in slots] == [
        ("big", 65_535),
        ("small", 3),
        ("big_2", 65_535),
        ("big_3", 18_930),
    ]
    assert "tile 3, 4 must repeat tile 1" in found.message


@pytest.mark.parametrize("dialect", ["luanti", "wavefront"])
def test_names_stay_names(tmp_path, dialect):
    names = ["a b", "a_b", "a\nf 1 1 1", "# x", "end\\", "木", "材", "n" * 600, "n" * 601, "a # b"]
    model = replace(read_obj(groups(len(names)).encode()), slots=tuple(map(Slot, names)))
    write_obj(model, tmp_path / "a.obj", dialect, target="entity")
    again = read_obj(tmp_path / "a.obj", dialect)
    assert again.face_slots.tolist() == list(range(len(names)))
    assert len({slot.name for slot in again.slots}) == len(names)
    assert again.findings == ()


@pytest.mark.parametrize(
    ("name", "make", "options", "code"),
    [
        ("a.obj", lambda: read_obj(groups(7).encode()), {"target": "node"}, "too-many-slots"),
        ("a b.obj", lambda: read_obj(groups(1).encode()), {}, "bad-file-name"),
        ("a.obj", lambda: read_obj(loose_triangles(140_000).encode()), {}, "file-too-large"),
        ("a.obj", lambda: read_obj(b"v 0 0 0", "wavefront"), {}, "nothing-to-export"),
        ("a.obj", lambda: read_obj(b"v 0 0 0\nv 1e-9 0 0\nv 0 1 0\nf 1 2 3"), {}, "slot-vanishes"),
        (
            "a.obj",
            lambda: replace(read_obj(groups(1).encode()), positions=np.full((3, 3), np.inf, "f")),
            {},
            "not-finite",
        ),
    ],
)
def test_what_would_break_the_game_is_refused(tmp_path, name, make, options, code):
    path = write(tmp_path / name, "earlier")
    with pytest.raises(ObjError) as raised:
        write_obj(make(), path, **options)
    assert codes(raised.value.findings, "error") == {code}
    assert contents(tmp_path) == {path: b"earlier"}


def test_replacing_keeps_links_and_permissions(tmp_path):
    real = write(tmp_path / "real.obj", "earlier")
    real.chmod(0o640)
    (tmp_path / "link.obj").symlink_to(real)
    write_obj(read_obj(groups(2).encode()), tmp_path / "link.obj")
    assert len(load_as_luanti(real).slots) == 2
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("mishap", "outcome"),
    [
        # Past this limit a write fails as it does on a full disk.
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))", "Cannot write.*too large"),
        ("os.chmod('.', 0o555); os.geteuid() or os.setuid(65534)", "Cannot write"),
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", "^$"),
    ],
    ids=["full disk", "read-only folder", "killed"],
)
def test_a_failed_write_leaves_the_earlier_file(tmp_path, mishap, outcome):
    path = write(tmp_path / "a.obj", loose_triangles(100))
    earlier = path.read_bytes()
    script = (
        "import os, resource; from luanti_obj.core import *; model = read_obj('a.obj')\n"
        f"write_obj(model, 'warm_up.obj'); os.remove('warm_up.obj'); {mishap}\n"
        "try: write_obj(model, 'a.obj')\nexcept ObjError as error: print(error)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    tmp_path.chmod(0o755)
    assert re.search(outcome, result.stdout + result.stderr)
    assert path.read_bytes() == earlier
    assert result.returncode == -9 or list(tmp_path.iterdir()) == [path]


def test_mirroring_keeps_each_faces_first_corner():
    """The game cuts a face into a fan from there, so another start would bend it another way."""
    model = read_obj(b"v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 0\nf 1 2 3 4\nf 2 3 4\n")
    mirrored = transform(model, np.diag([-1.0, 1, 1, 1]))
    assert mirrored.corner_positions.tolist() == [0, 3, 2, 1, 1, 3, 2]
