"""Libraries on their way out, the dialect that is chosen, and the habits of other writers."""

import random
import re
import shutil

import numpy as np
import pytest
from luanti_obj.cli import main
from luanti_obj.core import read_obj
from PIL import Image

from free_form import CIRCLE, PLATE
from libraries import ENTRIES, inputs_of, with_library
from support import FACE, TRIANGLE, contents, fault, groups, mod, write
from working import pixels_of

WAVEFRONT = {"dialect": "WAVEFRONT"}


def look(member):
    return inputs_of(member.data.materials[0])


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_material_survives_an_export_and_a_conversion(bpy, load, export, tmp_path, entry):
    source = with_library(tmp_path / "in", entry)
    before = look(load(source, **WAVEFRONT))
    main(
        [
            "convert",
            str(source),
            str(tmp_path / "b.obj"),
            "--from",
            "wavefront",
            "--to",
            "wavefront",
        ]
    )
    for path in (export(**WAVEFRONT), tmp_path / "b.obj"):
        bpy.ops.wm.read_homefile(use_empty=True)
        assert look(load(path, **WAVEFRONT)) == before


def test_the_built_in_reads_our_library(bpy, load, export, tmp_path):
    entry = (
        "Kd 1 0 0\nKs .2 .2 .2\nNi 2\nPr .3\nPm .4\nPc .8\nmap_d cut.png\nnorm -s 2 3 1 normal.png"
    )
    before, path = look(load(with_library(tmp_path, entry), **WAVEFRONT)), export(**WAVEFRONT)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(path))
    assert look(bpy.context.object) == before


def test_only_images_that_hold_numbers_are_taken_as_data(bpy, load, tmp_path):
    load(with_library(tmp_path, "map_Ks color.png\nmap_Kd color.png\nnorm normal.png"), **WAVEFRONT)
    assert [each.colorspace_settings.is_data for each in bpy.data.images] == [False, True]


def test_what_a_library_cannot_hold_is_said(bpy, scenes, export, reports):
    material = scenes.textured("Old Oak", np.ones((2, 2, 3)))
    scenes.box("Big Box", (0, 0, 0), (1, 1, 1), material)
    tree = material.node_tree
    noise = tree.nodes.new("ShaderNodeTexNoise").outputs[0]
    tree.links.new(noise, tree.nodes["Principled BSDF"].inputs["Roughness"])
    text = export(**WAVEFRONT).read_text()
    assert re.search('the Roughness of "Old Oak"', said := reports()) and "Copy Textures" in said
    assert re.findall("^(?:o|usemtl) (.*)", text, re.MULTILINE) == ["Big_Box", "Old_Oak"]


def test_copied_textures_travel_and_replace_only_their_own(bpy, scenes, export, tmp_path, reports):
    for number, color in enumerate(("red", "blue")):
        Image.new("RGB", (2, 2), color).save(file := write(tmp_path / f"{number}/my oak.png", ""))
        scenes.box(
            color, (0, 0, 0), (1, 1, 1), scenes.showing(color, bpy.data.images.load(str(file)))
        )
    scenes.box("white", (0, 0, 0), (1, 1, 1), scenes.textured("Painted", np.ones((2, 2, 3))))
    mine = write(tmp_path / "out/my_oak.png", "mine")
    for color in ("blue", "lime"):
        Image.new("RGB", (2, 2), color).save(file)
        slots = read_obj(export("out/a.obj", copy_textures=True, **WAVEFRONT), "wavefront").slots
        assert [slot.image.name for slot in slots] == [
            "my_oak_2.png",
            "my_oak_3.png",
            "Painted.png",
        ]
        assert [tuple(pixels_of(slot.image)[0, 0, :3]) for slot in slots] == [
            *(Image.open(file).getpixel((0, 0)), (255, 0, 0), (255, 255, 255))
        ]
    assert (mine.read_text(), reports()) == ("mine", "")


def test_an_original_beside_the_model_is_never_taken_for_a_copy(bpy, scenes, export, tmp_path):
    Image.new("RGB", (2, 2), "red").save(original := tmp_path / "oak.png")
    before, image = original.read_bytes(), bpy.data.images.load(str(original))
    scenes.box("Box", (0, 0, 0), (1, 1, 1), scenes.showing("Oak", image))
    export(copy_textures=True, **WAVEFRONT)
    image.pixels[0] = 0
    [slot] = read_obj(export(copy_textures=True, **WAVEFRONT), "wavefront").slots
    assert (slot.image.name, original.read_bytes()) == ("oak_2.png", before)


def test_a_painted_map_of_numbers_is_copied_as_it_stands(bpy, scenes, export, tmp_path):
    image = bpy.data.images.new("Rough", 2, 2, is_data=True)
    image.pixels = [0.4, 0.4, 0.4, 1] * 4
    scenes.box("Box", (0, 0, 0), (1, 1, 1), scenes.showing("Oak", image))
    export(copy_textures=True, **WAVEFRONT)
    assert pixels_of(tmp_path / "Rough.png")[0, 0, 0] == 102


def _inverted_bump(tree, _member):
    next(node for node in tree.nodes if node.type == "BUMP").invert = True


def _other_uv_map(tree, member):
    node = tree.nodes.new("ShaderNodeUVMap")
    node.uv_map = member.data.uv_layers.new(name="Second").name
    tree.links.new(node.outputs[0], tree.nodes["Image Texture"].inputs["Vector"])


def _color_for_a_number(tree, _member):
    color = tree.nodes.new("ShaderNodeRGB").outputs[0]
    tree.links.new(color, tree.nodes["Principled BSDF"].inputs["Roughness"])


@pytest.mark.parametrize(
    ("change", "lack"),
    [(_inverted_bump, "Normal"), (_other_uv_map, "Second"), (_color_for_a_number, "Roughness")],
)
def test_no_part_of_a_material_is_dropped_in_silence(load, export, tmp_path, reports, change, lack):
    member = load(with_library(tmp_path, "bump grey.png"), **WAVEFRONT)
    export(**WAVEFRONT)
    assert reports() == ""
    change(member.data.materials[0].node_tree, member)
    export(**WAVEFRONT)
    assert lack in reports()


def test_the_viewports_alpha_does_not_count_beside_an_image(bpy, scenes, export):
    material = scenes.textured("Oak", np.ones((2, 2, 3)))
    material.diffuse_color = 1, 0, 0, 0.25
    scenes.box("Box", (0, 0, 0), (1, 1, 1), material)
    path = export(copy_textures=True, **WAVEFRONT)
    assert read_obj(path, "wavefront").slots[0].color == (1, 1, 1, 1)


def test_faces_that_leave_their_group_go_back_to_their_object(bpy, load, tmp_path):
    text = f"o Chest\n{TRIANGLE}g Lid\n{FACE}g default\n{FACE}"
    load(write(tmp_path / "a.obj", text), split_groups=True, **WAVEFRONT)
    assert bpy.data.objects.keys() == ["Chest", "Lid"]


def test_an_image_in_another_case_comes_before_one_in_another_folder(tmp_path):
    path = with_library(tmp_path, "map_Kd Maps/Color.png")
    meant = write(tmp_path / "maps/color.png", "")
    write(tmp_path / "Color.png", "")
    assert read_obj(path, "wavefront").slots[0].image == meant


@pytest.fixture
def moving(bpy, scenes):
    box = scenes.box("Box", (0, 0, 0), (1, 1, 1))
    for frame in (1, 5):
        box.location.z = frame
        box.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 4, 5
    bpy.context.scene.frame_set(3)


def test_one_file_for_each_frame(bpy, moving, export, tmp_path, reports):
    export("a.obj", export_animation=True, **WAVEFRONT)
    export("b.obj", export_animation=True, start_frame=1, end_frame=1, **WAVEFRONT)
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a0004", "a0005", "b0001"]
    assert [read_obj(tmp_path / n).positions[:, 1].min() for n in ("b0001.obj", "a0005.obj")] == [
        1,
        5,
    ]
    assert (bpy.context.scene.frame_current, "still pose" in reports("Info")) == (3, False)
    export()
    assert "still pose" in reports("Info")


def test_each_frame_has_what_shows_in_it(bpy, moving, export, tmp_path, reports):
    box = bpy.data.objects["Box"]
    for frame, is_hidden in ((1, True), (5, False)):
        box.hide_viewport = is_hidden
        box.keyframe_insert("hide_viewport", frame=frame)
    bpy.context.scene.frame_set(3)
    export("a.obj", export_animation=True, **WAVEFRONT)
    assert [path.name for path in tmp_path.iterdir()] == ["a0005.obj"]
    assert "a0004.obj is not written" in reports()
    with pytest.raises(RuntimeError, match="nothing to export"):
        export("b.obj", export_animation=True, start_frame=2, end_frame=3, **WAVEFRONT)


def test_frames_are_written_all_or_none(bpy, moving, export, tmp_path):
    write(tmp_path / "a0004.obj", "earlier")
    (tmp_path / "a0005.obj").mkdir()
    before = contents(tmp_path)
    with pytest.raises(RuntimeError, match="a0005"):
        export("a.obj", export_animation=True, **WAVEFRONT)
    assert (contents(tmp_path), bpy.context.scene.frame_current) == (before, 3)
    with pytest.raises(RuntimeError, match="End Frame"):
        export("a.obj", export_animation=True, start_frame=9, **WAVEFRONT)


def test_auto_chooses_the_dialect(load, tmp_path):
    in_a_mod = mod(tmp_path, "mtllib a.mtl\n" + groups(2))
    write(in_a_mod.with_name("a.mtl"), "newmtl a")
    files = {
        in_a_mod: "LUANTI",
        write(tmp_path / "b.obj", "mtllib gone.mtl\n" + groups(2)): "LUANTI",
        with_library(tmp_path, "Kd 1 0 0"): "WAVEFRONT",
        write(tmp_path / "points.obj", TRIANGLE): "WAVEFRONT",
    }
    assert {path: load(path, dialect="AUTO").luanti_obj.dialect for path in files} == files


def test_a_library_gives_the_look_only_where_no_mod_does(load, tmp_path):
    assert look(load(fault("library-beside/m.obj")))["Base Color"][2][0] == "m.png"
    model = mod(tmp_path, f"{TRIANGLE}g a\nusemtl skin\n{FACE}")
    write(model.with_suffix(".mtl"), "newmtl skin\nKd 0 0 1")
    assert look(load(model))["Base Color"][2][0] == "m_a.png"
    write(tmp_path / "m/init.lua", "")
    assert look(load(model))["Base Color"] == [0, 0, 1, 1]


@pytest.mark.parametrize("dialect", ["LUANTI", "WAVEFRONT"])
@pytest.mark.parametrize(
    ("case", "name", "shows"),
    [
        ("renamed-mtl", "Base Color", "[1.0, 0.0, 0.0, 1.0]"),
        ("no-mtllib", "Base Color", "[1.0, 0.0, 0.0, 1.0]"),
        ("tr-one", "Alpha", "1.0"),
        ("map-scale", "Base Color", "[0.5, 0.0, 0.0], [4.0, 4.0, 1.0]"),
        ("map-d-cutout", "Alpha", "'Alpha', ['leaf_cut.png'"),
        ("bump-emission", "Emission", "[1.0, 0.5, 0.0]"),
        (
            "bump-emission",
            "Normal",
            "('NORMAL_MAP', 'Normal', [1.0, ('TEX_IMAGE', 'Color', ['my oak n.png'",
        ),
    ],
)
def test_reported_faults(load, reports, dialect, case, name, shows):
    assert shows in str(look(load(fault(f"{case}/m.obj"), dialect=dialect))[name])
    assert "library" not in reports()


def test_find_missing_files_mends_an_image(bpy, load, tmp_path, reports):
    folder = shutil.copytree(fault("missing-image"), tmp_path / "in")
    load(folder / "m.obj", **WAVEFRONT)
    assert "Find Missing Files" in reports()
    bpy.ops.file.find_missing_files(directory=str(folder))
    assert all(bpy.data.images["brick.png"].size)


def test_a_far_model_keeps_its_shape_and_its_place(load, export, reports):
    member = load(fault("far-coordinates/m.obj"), dialect="AUTO")
    assert member.data.polygons[0].area == pytest.approx(0.01, rel=1e-3)
    assert np.abs(member.location) == pytest.approx((512345, 301.5, 5412345), abs=1)
    assert "far from the origin" in reports()
    export(**WAVEFRONT)
    assert "single precision" in reports()
    member.location = 0, 0, 0
    export(**WAVEFRONT)
    assert reports() == ""


OBJ_STATEMENTS = [
    *("v 7 7 7", "f 3 2 1", "l 1 3\nv 9 9 9\nl 1 -1", "v 8 8 8\np -1", "o Other", "g lid", "s 1"),
    *("usemtl other", "mtllib other.mtl", "#MRGB ff102030ff102030ff102030", "vp 1 1", "deg 3"),
    *("cstype bmatrix", "bmat u 1", "step 1", "parm u 0 1", "trim 0 1 1", "hole 0 1 1", "end"),
    *("scrv 0 1 1", "sp 1", "con 1", "mg 1", "bevel on", "c_interp on", "d_interp on", "lod 1"),
    *("shadow_obj a", "trace_obj a", "ctech cparm 1", "stech cparma 1 1", "maplib a", "usemap a"),
    *("curv 0 1 1 2", "curv2 1", "surf 0 1", "call a", "csh a", "bzp 1", "vc 1 1 1", CIRCLE, PLATE),
]
MTL_STATEMENTS = [
    *("Ka .2 .2 .2", "Kd 1 0 0", "Ks .4 .4 .4", "Ke 1 1 0", "Tf .5 .5 .5", "Ns 99", "Ni 2", "d .5"),
    *("Pm .3", "Ps .3", "Pc 1", "Pcr .3", "aniso .3", "anisor .3", "illum 10", "sharpness 9"),
    *("Kd spectral a.rfl", "Ks xyz 1 1 1", "map_aat on", "map_Kd", "newmtl unused", "Km 1"),
    *(f"{name} normal.png" for name in ("bump", "norm", "disp", "decal", "refl", "map_RMA")),
    *(f"map_{name} grey.png" for name in ("Ka", "Ks", "Ke", "Ns", "d", "Tr", "Pr", "Pm", "Ps")),
    *(f"map_Kd {option} color.png" for option in ("-s 2", "-o 1", "-t 1", "-mm 1 2", "-boost 2")),
    *(
        f"map_Kd {option} color.png"
        for option in ("-cc on", "-blendv off", "-type cube_top", "-bm 2")
    ),
    *(
        f"map_Kd {option} color.png"
        for option in ("-imfchan r", "-imfchan z", "-clamp on", "-odd 1")
    ),
]


@pytest.mark.parametrize("seed", range(6))
def test_every_statement_is_used_or_reported(bpy, load, tmp_path, capfd, reports, seed):
    """Adding any one to a random file changes the scene, or what is said."""
    chooser = random.Random(seed)

    def result(statements, entry):
        path = with_library(tmp_path, "\n".join(entry))
        write(
            path,
            path.read_text().replace("/1 ", " ").replace("/1\n", "\n")
            + "\n".join([*statements, "f 2 3 1\n"]),
        )
        bpy.ops.wm.read_homefile(use_empty=True)
        capfd.readouterr()
        load(path, **WAVEFRONT)
        said = capfd.readouterr().out + reports("Info")
        scene = [
            (each.name, each.vertex_groups.keys(), each.material_slots.keys(), each.dimensions[:])
            + (
                (
                    len(each.data.loops),
                    len(each.data.vertices),
                    len(each.data.edges),
                    each.data.normals_domain,
                    each.data.color_attributes.keys(),
                )
                if each.type == "MESH"
                else ()
            )
            for each in bpy.data.objects
        ]
        return re.sub(r":\d+:", "", said), scene, [*map(inputs_of, bpy.data.materials)]

    statements = chooser.sample(OBJ_STATEMENTS[:9], 3)
    entry = ["map_Kd color.png", *chooser.sample(MTL_STATEMENTS[:16], 4)]
    before = result(statements, entry)
    assert before == result(statements, entry)
    for statement in (each for each in OBJ_STATEMENTS[seed % 2 :: 2] if each not in statements):
        assert result([*statements, statement], entry) != before, statement
    for statement in (each for each in MTL_STATEMENTS[seed % 2 :: 2] if each not in entry):
        own = entry[1:] if statement == "Kd 1 0 0" else entry
        assert result(statements, [*own, statement]) != result(statements, own), statement
