import re

import pytest
from luanti_obj.core import check_obj

from support import FACE, TRIANGLE, codes, corpus, expected, groups, loose_triangles, write

SERIOUS = ("error", "warning")


def check(text, **options):
    return check_obj(text.encode(), **options)


def severity(findings, code):
    return next((found.severity for found in findings if found.code == code), None)


def test_a_sound_model_has_no_findings():
    assert check(groups(6), target="node") == []


@pytest.mark.parametrize(
    ("target", "result"),
    [("node", "error"), ("both", "error"), (None, "warning"), ("entity", None)],
)
def test_seven_slots(target, result):
    assert severity(check(groups(7), target=target), "too-many-slots") == result


@pytest.mark.parametrize(("triangles", "result"), [(21_845, None), (21_846, "error")])
def test_vertices_are_limited_to_65535(triangles, result):
    assert severity(check(loose_triangles(triangles)), "too-many-vertices") == result


@pytest.mark.parametrize(
    ("size", "target", "result"),
    [
        (1.5, "node", set()),
        (1.6, "node", {"overhang"}),
        (10, "node", {"wrong-scale"}),
        (10, None, {"wrong-scale"}),
        (10, "entity", set()),
        (1, "entity", {"wrong-scale"}),
        (16, "both", {"overhang"}),
    ],
)
def test_size(size, target, result):
    assert codes(check(TRIANGLE.replace("v 1", f"v {size}") + FACE, target=target)) == result


def test_inside_out_needs_a_closed_mesh():
    points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
    inward = "f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"
    outward = re.sub(r"(\d) (\d)\n", r"\2 \1\n", inward)
    assert "inside-out" in codes(check(points + inward))
    assert "inside-out" not in codes(check(points + outward))
    assert "inside-out" not in codes(check(points + inward[8:]))
    assert "inside-out" not in codes(check(points + inward + outward))


@pytest.mark.parametrize("name", ["my chair.obj", "stühl.obj", "chair.OBJ", "chair(1).obj"])
def test_file_names_that_the_game_cannot_load(tmp_path, name):
    assert codes(check_obj(write(tmp_path / name, groups(1))), "error") == {"bad-file-name"}


@pytest.mark.parametrize(("size", "result"), [(16_700_000, None), (16_700_001, "error")])
def test_file_size(size, result):
    assert severity(check((groups(1) + "#").ljust(size, "-")), "file-too-large") == result


def test_ignored_materials_say_what_to_do():
    [found] = check(f"{TRIANGLE}usemtl a\n{FACE}usemtl b\n{FACE}")
    assert (found.code, found.line) == ("materials-ignored", 10)
    assert "Wavefront, leaving the axes alone" in found.remedy


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ("f -3//1 -2//1 -1//1", "corona-negative-index"),
        ("f 1/1 2/1 3/1", "corona-corner-form"),
        (f"usemtl oak\n{FACE}", "corona-named-material"),
        (f"Usemtl 0\n{FACE}", "corona-named-material"),
        ("f 1//1 2//1 3//1 2//1 3//1", "corona-large-face"),
    ],
)
def test_corona_rules(lines, code):
    found, note = check(TRIANGLE + lines, dialect="corona")
    assert (note.code, note.line, note.count) == ("outside-specification", 4, 3)
    assert (found.code, found.severity, found.line) == (code, "error", 8)


def test_published_models_are_not_buried_in_warnings():
    for name, truth in expected("luanti").items():
        findings = check_obj(corpus("luanti") / name)
        assert bool(codes(findings, "error")) != truth["loads"], name
        assert sum(found.severity in SERIOUS for found in findings) <= 4, name


@pytest.mark.parametrize(
    ("feature", "code"),
    [("multi-usemtl-no-g", "materials-ignored"), ("fan-folds-over", "folded-face")],
)
def test_finds_the_faults_that_the_corpus_lists(feature, code):
    rows = corpus("luanti/SOURCES.md").read_text().splitlines()
    names = [row.split("`")[1] for row in rows if row.startswith("| `") and feature in row]
    assert len(names) > 5
    assert all(code in codes(check_obj(corpus("luanti") / name)) for name in names)


def test_a_misreading_that_leaves_no_triangle_is_an_error():
    assert "game-refuses" in codes(check("v 0 0 0\nv 0,5 0 0\nv 0 0,5 0\nf 1 2 3\n"), "error")
