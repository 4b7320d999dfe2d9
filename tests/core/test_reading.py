import os
import pickle
import re

import numpy as np
import pytest
from luanti_obj.core import ObjError, index_mesh, read_obj
from luanti_obj.core.formats.obj import line_scanner

from support import (
    FACE,
    TRIANGLE,
    corner_values,
    corpus,
    expected,
    groups,
    loose_triangles,
    names_in,
    write,
)

CLEAN = (
    "v 0 0 0\nv 1.5 0 0\nv 1.5 0.5 0\nv 0 0.5 -0.25\nvt 0 0\nvt 0.5 1\nvn 0 0 1\n"
    "g lid\nusemtl oak\nf 1/1/1 2/2/1 3/1/1 4/2/1\ng lock\nusemtl iron\nf 1//1 2//1 3//1\n"
)
VERTICES, FACES = CLEAN.split("g lid")
SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "bom": "\ufeff" + CLEAN,
    "joined files with boms": CLEAN.replace("g lock", "\ufeffg lock"),
    "tabs": CLEAN.replace(" ", "\t"),
    "wide": CLEAN.replace(" ", "   ").replace("\n", "  \n\n"),
    "indented": re.sub("(?m)^", "  ", CLEAN),
    "upper case": re.sub(r"(?m)^\w+", lambda command: command[0].upper(), CLEAN),
    "comments": CLEAN.replace("\n", " # note 1\n"),
    "comments ending in backslashes": CLEAN.replace("\n", " # C:\\models\\\n"),
    "continued": CLEAN.replace(" ", " \\\n"),
    "continued with crlf": CLEAN.replace(" ", "\\ \r\n"),
    "trailing nul": CLEAN + "\0",
    "padded with nul": CLEAN.rstrip() + "\0" * 9 + "\r\n",
    "no last line end": CLEAN.rstrip(),
    "exponents": CLEAN.replace("1.5", "15E-1").replace("0.25", "2.5e-001"),
    "signs and bare dots": CLEAN.replace("1.5", "+1.5").replace("0.5", ".5"),
    "decimal commas": CLEAN.replace(".", ","),
    "extra fields": re.sub(r"(?m)^(vt? .*)", r"\1 1", CLEAN),
    "negative indices": CLEAN.replace("1//1 2//1 3//1", "-4//-1 -3//-1 -2//-1"),
    "faces first": "g lid" + FACES + VERTICES,
}


@pytest.mark.parametrize("dialect", ["LUANTI", "WAVEFRONT", "CORONA"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_reads_like_the_clean_file(spelling, dialect):
    clean, model = (read_obj(text.encode(), dialect) for text in (CLEAN, SPELLINGS[spelling]))
    np.testing.assert_array_equal(corner_values(model), corner_values(clean))
    assert (model.slots, model.groups) == (clean.slots, clean.groups)
    assert model.face_offsets.tolist() == [0, 4, 7]
    assert model.face_slots.tolist() == [0, 1]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_long_file_in_any_spelling_gets_the_same_findings_in_bulk(spelling, monkeypatch):
    raw = (SPELLINGS[spelling].replace("\0", "") + "\n").encode() * 20
    in_bulk = read_obj(raw)
    monkeypatch.setattr(line_scanner, "FEWEST_TO_RESPELL", 10**9)
    assert in_bulk.findings == read_obj(raw).findings
    np.testing.assert_array_equal(corner_values(in_bulk), corner_values(read_obj(raw)))


@pytest.mark.parametrize("chunk", range(2, 40))
@pytest.mark.parametrize("spelling", ["continued", "continued with crlf", "cr", "crlf", "comments"])
def test_where_a_chunk_ends_does_not_matter(spelling, chunk, monkeypatch):
    whole = read_obj(SPELLINGS[spelling].encode())
    monkeypatch.setattr(line_scanner, "CHUNK_BYTES", chunk)
    model = read_obj(SPELLINGS[spelling].encode())
    np.testing.assert_array_equal(corner_values(model), corner_values(whole))
    assert model.face_sources.tolist() == whole.face_sources.tolist()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TRIANGLE + "f 1 2 4\n", 8),
        (TRIANGLE.replace("\n", "\r") + "f 1 2 0", 8),
        (TRIANGLE + "f 1 \\\n2 \\\n3\n\nf 1 \\\n2 3\nf 1 2 -4\n", 14),
        (TRIANGLE + "f 1 2 99999999999999999999\n", 8),
        ("# note\n" + TRIANGLE.replace("v 1 0 0", "v 1 x 0") + FACE, 3),
    ],
)
def test_an_error_names_the_file_and_line(tmp_path, text, line):
    with pytest.raises(ObjError, match=rf"bad\.obj:{line}: ") as raised:
        read_obj(write(tmp_path / "bad.obj", text))
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_skip_invalid_leaves_out_only_the_bad_faces():
    text = f"{TRIANGLE}v nan 0 0\nf 1 2 9\n{FACE}f 1 2 4\nf 0 1 2\n"
    model = read_obj(text.encode(), skip_invalid=True)
    assert model.face_sources.tolist() == [10]
    warnings = {found.code: found.count for found in model.findings if found.severity == "warning"}
    assert warnings == {"bad-vertex-index": 2, "bad-position": 1}


def test_names_are_compared_as_bytes():
    names = (b"c\xf4t\xe9", b"c\xf5t\xe9", "côté".encode())
    text = TRIANGLE.encode() + b"".join(b"g %b\nf 1 2 3\n" % name for name in names)
    assert [slot.name for slot in read_obj(text).slots] == [r"c\xf4t\xe9", r"c\xf5t\xe9", "côté"]


def test_a_hash_can_be_part_of_a_name():
    names = ["Material #25", "Material #26", "#ff0000"]
    text = TRIANGLE + "".join(f"usemtl {name}\n{FACE}" for name in names)
    assert [slot.name for slot in read_obj(text.encode(), "wavefront").slots] == names


def test_statements_that_are_not_imported_are_named_and_counted():
    statements = [
        "vp",
        "deg",
        "bmat",
        "step",
        "cstype",
        "curv",
        "curv2",
        "surf",
        "parm",
        "trim",
        "hole",
        "scrv",
        "sp",
        "end",
        "con",
        "mg",
        "bevel",
        "c_interp",
        "d_interp",
        "lod",
        "shadow_obj",
        "trace_obj",
        "ctech",
        "stech",
    ]
    text = TRIANGLE + FACE + "".join(f"{name} 1\n" * 2 for name in statements)
    findings = read_obj(text.encode()).findings
    findings = [found for found in findings if found.code == "not-imported"]
    assert [(found.message.split('"')[1], found.count) for found in findings] == [
        (name, 2) for name in statements
    ]


@pytest.mark.parametrize("name", names_in("wavefront"))
def test_wavefront_corpus(name):
    truth = expected("wavefront")[name]
    for field, readings in (
        expected("wavefront", "disagreements.json").get(name, {}).get("fields", {}).items()
    ):
        truth[field] = readings["tinyobjloader"]
    if truth["positions"] == 0:
        with pytest.raises(ObjError, match="no geometry"):
            read_obj(corpus("wavefront") / name, "wavefront")
        return
    model = read_obj(corpus("wavefront") / name, "wavefront")
    used = model.positions[np.unique(model.corner_positions)]
    counts = (len(model.positions), len(used), model.face_count, len(model.corner_positions))
    assert counts == tuple(
        truth[key] for key in ("positions", "face_positions", "faces", "corners")
    )
    for key, points in (("bbox", model.positions), ("face_bbox", used)):
        if truth[key] and (name, key) != ("assimp/number_formats.obj", "bbox"):
            np.testing.assert_allclose(
                [points.min(axis=0), points.max(axis=0)], truth[key], 1e-7, 1e-6
            )


def test_utf16_is_refused_with_its_cause():
    with pytest.raises(ObjError, match=r"UTF-16.*Save it as UTF-8"):
        read_obj(corpus("wavefront/assimp/box_UTF16BE.obj"), "wavefront")


def test_wavefront_objects_groups_and_loose_geometry():
    text = (
        f"{TRIANGLE}o cube\ng a b\ns 4\n{FACE}s off\n{FACE}o cube\n{FACE}l 1 2 3\n"
        "o cloud\nv 5 5 5 1 0.5 0\no empty\no dot\np 2\n"
    )
    model = read_obj(text.encode(), "wavefront")
    assert model.objects == ("cube", "cube", "cloud", "dot")
    assert model.face_objects.tolist() == [0, 0, 1]
    assert [model.groups[group] for group in model.face_groups] == [("a", "b"), ("a", "b"), ()]
    assert model.face_smoothing.tolist() == [1, 0, 0]
    assert model.edges.tolist() == [[1, 0, 1], [1, 1, 2]]
    assert sorted(model.points.tolist()) == [[2, 3], [3, 1]]
    assert model.colors[3].tolist() == [1, 0.5, 0]


def test_corona_materials_go_by_number():
    model = read_obj(
        f"{TRIANGLE}Usemtl 3\n{FACE}Usemtl 1\n{FACE}Usemtl 3\n{FACE}".encode(), "corona"
    )
    assert (model.face_slots.tolist(), len(model.slots)) == ([2, 0, 2], 3)


@pytest.mark.parametrize(
    ("dialect", "make", "limit"),
    [
        ("luanti", lambda: groups(10_001), "10,000"),
        ("wavefront", lambda: groups(10_001), "10,000"),
        ("wavefront", lambda: groups(10_001).replace("g g", "o g"), "10,000"),
        ("wavefront", lambda: groups(10_001).replace("g g", "usemtl g"), "10,000"),
        ("corona", lambda: f"{TRIANGLE}Usemtl {'9' * 5000}\n{FACE}", "10,000"),
        ("luanti", lambda: TRIANGLE + "f" + " 1" * 100_001 + "\n", "100,000"),
        ("luanti", lambda: TRIANGLE + "f" + " 1/1/1" * 900_000, "100,000"),
        ("wavefront", lambda: TRIANGLE + "o " + "n" * (16 << 20), "16 MiB"),
    ],
)
def test_limits_are_named(dialect, make, limit):
    with pytest.raises(ObjError, match=f"limit of {limit}"):
        read_obj(make().encode(), dialect)


def test_a_huge_file_is_refused_unread(tmp_path):
    os.truncate(write(tmp_path / "huge.obj", ""), (1 << 30) + 1)
    with pytest.raises(ObjError, match="limit of 1 GiB"):
        read_obj(tmp_path / "huge.obj")


def test_repeats_are_counted_not_listed():
    model = read_obj(
        (TRIANGLE + FACE + "".join(f"x{n}\n" for n in range(5000))).encode(), "wavefront"
    )
    assert [(found.line, found.count) for found in model.findings] == [(9, 5000)]


def test_index_mesh_numbers_corners_by_first_use():
    """The square that is commonly used to explain index buffers."""
    text = (
        "v 0 1 1\nv 0 -1 1\nv 0 1 -1\nv 0 -1 -1\nvt 1 1\nvt 0 0\nvt 1 0\nvt 0 1\nvn 1 0 0\n"
        "f 2/1/1 3/2/1 1/3/1\nf 2/1/1 4/4/1 3/2/1\n"
    )
    [buffer] = index_mesh(read_obj(text.encode()))
    assert buffer.indices.tolist() == [0, 1, 2, 0, 3, 1]
    assert buffer.indices.dtype == np.uint16
    assert buffer.positions.tolist() == [[0, -1, 1], [0, 1, -1], [0, 1, 1], [0, -1, -1]]
    assert buffer.uvs.tolist() == [[1, 1], [0, 0], [1, 0], [0, 1]]
    assert buffer.normals.tolist() == [[1, 0, 0]] * 4


def test_index_mesh_widens_its_indices():
    [buffer] = index_mesh(read_obj(loose_triangles(22_000).encode()))
    assert (buffer.indices.dtype, buffer.indices.max()) == (np.uint32, 65_999)
