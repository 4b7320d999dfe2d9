"""Our Wavefront import beside Blender's own. Every difference is named, with its reason."""

import numpy as np
import pytest
from PIL import Image

from libraries import ENTRIES, inputs_of, with_library
from support import TRIANGLE, corpus, names_in, write

OURS = {"dialect": "WAVEFRONT", "forward_axis": "NEGATIVE_Z", "skip_invalid": True}

MATERIAL_DIFFERENCES = {
    "Kd 0.5": ({"Base Color"}, "the format says that one number is a grey"),
    "Tr 0.25": ({"Alpha"}, "the built-in does not read Tr"),
    "Tf 1 1 1": ({"Transmission Weight"}, "Maya and 3ds Max write that for solid materials"),
    "map_d grey.png": ({"Alpha"}, "it has no alpha, so the built-in's link does nothing"),
    "map_Bump normal.png": ({"Normal"}, "the built-in gives it a strength of 0"),
    "bump -bm 0.5 grey.png": ({"Normal"}, "a grey image holds heights, and not normals"),
    "norm normal.png": ({"Normal"}, "the built-in does not read norm"),
    "disp -bm 0.1 grey.png": ({"Displacement"}, "the built-in does not read disp"),
    "map_Kd -clamp on color.png": ({"Base Color"}, "the built-in skips -clamp"),
    "map_Pr -imfchan g color.png": ({"Roughness"}, "the built-in skips -imfchan"),
}
_FACES = {"faces", "uvs", "assignment"}
_TWICE = (_FACES, "the built-in deletes a face that has another's vertices, such as its back")
_BRIDGE = (
    {*_FACES, "edges", "Transmission Weight"},
    "a face with a bridge to its hole is cut as the viewport shows it; and Tf 1 1 1, as above",
)
_SOLID = MATERIAL_DIFFERENCES["Tf 1 1 1"]
FILE_DIFFERENCES = {
    "cube-vertexcol.obj": ({"Base Color"}, "Its materials show its vertex colours."),
    "arbitrary-faces.obj": _TWICE,
    "simple_missing_normal.obj": _TWICE,
    "simple_missing_uv.obj": _TWICE,
    "concave_polygon.obj": _BRIDGE,
    "space_in_material_name.obj": _BRIDGE,
    "mtl_different_folder.obj": _SOLID,
    "issue-138.obj": _SOLID,
    "issue-162-smoothing-group.obj": _SOLID,
    "empty_mat.obj": ({"Specular IOR Level"}, "Ks 0 is black, and not 0 0.5 0.5"),
    "only_a_part_of_vertexcolors.obj": ({"colours"}, "the built-in drops all if one is missing"),
    "regr01.obj": ({"assignment"}, "the built-in drops a byte of a name that is not UTF-8"),
    "colorspace-issue-184.obj": ({"Base Color", "Normal"}, "-colorspace is no part of a name"),
    "map-bump.obj": MATERIAL_DIFFERENCES["map_Bump normal.png"],
    "pbr-mat-ext.obj": MATERIAL_DIFFERENCES["norm normal.png"],
    "cornell_box.obj": ({"Normal", "Roughness"}, "as map-bump; the built-in skips map_NS"),
}
# A material that no library has keeps Blender's usual values; from 5.0 on the built-in makes it matt.
WITH_PLACEHOLDERS = [
    *("simple_unknown_usemtl", "box", "box_without_lineending", "cube_usemtl", "testmixed"),
    "issue-161-inconsistent-f",
]
REFUSED = {"box_UTF16BE.obj": "UTF-16", "issue-356-leading-spaces-newmtl.obj": "no geometry"}


def state(bpy):
    bpy.context.view_layer.update()
    faces, edges, colors, materials = [], 0, set(), {}
    for member in bpy.data.objects:
        mesh = member.data
        places = [tuple(np.round(member.matrix_world @ v.co, 3) + 0) for v in mesh.vertices]
        for face in mesh.polygons:
            material = mesh.materials[face.material_index] if mesh.materials else None
            uvs = [
                mesh.uv_layers[0].uv[c].vector[:] if mesh.uv_layers else (0, 0)
                for c in face.loop_indices
            ]
            faces.append(
                ([places[v] for v in face.vertices], uvs, material.name if material else "")
            )
            materials |= {material.name: material} if material else {}
        edges += len(mesh.edges)
        for layer in mesh.color_attributes:
            colors |= {(places[n], *np.round(own.color[:], 2)) for n, own in enumerate(layer.data)}
    return {
        "faces": sorted(face[0] for face in faces),
        "uvs": sorted(face[1] for face in faces),
        "assignment": sorted(face[2] for face in faces),
        "edges": edges,
        "colours": colors,
        **{f"{n}: {key}": v for n, m in materials.items() for key, v in inputs_of(m).items()},
    }


def differences(bpy, path):
    """The parts that differ, without the materials' names."""
    bpy.ops.wm.obj_import(filepath=str(path))
    theirs = state(bpy)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.luanti_obj(filepath=str(path), **OURS)
    ours = state(bpy)

    def differs(key):
        if key == "faces" and sum(map(len, ours[key])) == sum(map(len, theirs[key])) > 0:
            both = (np.sort(np.vstack(each[key]), axis=0) for each in (ours, theirs))
            return not np.allclose(*both, 1e-6, 2e-3)
        return ours[key] != theirs[key]

    found = {key.rpartition(": ")[2] for key in ours.keys() & theirs.keys() if differs(key)}
    # Blender 4.2 leaves the strength at 0, so that nothing glows.
    return found - {"Emission"} if bpy.app.version < (4, 5) else found


@pytest.mark.parametrize("entry", ENTRIES)
def test_each_statement_of_a_library(bpy, tmp_path, entry):
    wanted, _reason = MATERIAL_DIFFERENCES.get(entry, (set(), ""))
    assert differences(bpy, with_library(tmp_path, entry)) == wanted


@pytest.mark.parametrize("name", names_in("wavefront"))
def test_the_corpus(bpy, name):
    path = corpus(f"wavefront/{name}")
    if path.name in REFUSED:  # the built-in imports nothing, and does not say so
        with pytest.raises(RuntimeError, match=REFUSED[path.name]):
            differences(bpy, path)
        return
    wanted, _reason = FILE_DIFFERENCES.get(path.name, (set(), ""))
    if path.stem in WITH_PLACEHOLDERS and bpy.app.version >= (5, 0):
        wanted = {"Roughness", "Specular IOR Level"}
    assert differences(bpy, path) == wanted


def test_zbrushs_colours(bpy, tmp_path):
    text = TRIANGLE + "#MRGB ffff0000ff00ff00\n#MRGB 00336699\nf 1 2 3\n"
    assert differences(bpy, write(tmp_path / "a.obj", text)) == set()
    assert len(state(bpy)["colours"]) == 3


@pytest.mark.parametrize(
    "written",
    ["maps/a b.png", "{}/maps/a b.png", "{}/maps/a_b.png", '"maps/a b.png"', "/old/pc/c.png"],
)
def test_an_image_is_found_wherever_the_built_in_finds_it(bpy, tmp_path, written):
    folder = tmp_path
    for name in ("maps/a b.png", "c.png"):
        Image.new("RGB", (2, 2)).save(write(folder / name, ""))
    assert differences(bpy, with_library(folder, f"map_Kd {written.format(folder)}")) <= (
        {"Base Color"} if "_" in written else set()  # it also replaces those in the folders' names
    )
    assert bpy.data.images[0].size[:] == (2, 2)


def test_split_by_group(bpy, load, tmp_path):
    text = TRIANGLE + "f 3 2 1\no Cart\ng wheel\nf 1 2 3\nl 1 2\ng door\nusemtl oak\nf 2 3 1\n"
    bpy.ops.wm.obj_import(filepath=str(write(tmp_path / "a.obj", text)), use_split_groups=True)
    theirs = state(bpy), bpy.data.objects.keys()
    bpy.ops.wm.read_homefile(use_empty=True)
    load(tmp_path / "a.obj", split_groups=True, **OURS)
    assert bpy.data.objects.keys() == theirs[1] == ["a", "door", "wheel"]
    assert state(bpy)["faces"] == theirs[0]["faces"]
