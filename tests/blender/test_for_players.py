"""What a mod gives players with no option set: icons, names, light and dependencies."""

import numpy as np
import pytest
from luanti_obj.core import mod_folders

from support import write
from working import enter_collection, piece, pixels_of, png


def generated(tmp_path, name):
    return (tmp_path / f"village/generated/{name}.lua").read_text()


def test_a_small_node_gets_an_icon_that_fills_its_slot(bpy, scenes, village, tmp_path):
    enter_collection(bpy, "Cup")
    scenes.box("Cup", (-0.05, -0.05, 0), (0.05, 0.05, 0.12))
    enter_collection(bpy, "Crate")
    scenes.box("Crate", (2.5, -0.5, 0), (3.5, 0.5, 1))
    village()
    [icon] = (tmp_path / "village/textures").glob("*icon*")
    assert icon.name == "village_cup_icon.png" and icon.name in generated(tmp_path, "index")
    assert pixels_of(icon)[..., 3].any(axis=1).mean() > 0.9


def test_players_see_a_collections_own_name(bpy, village, export, tmp_path):
    shown = {name: name for name in ("Стул", "Stühl", "Bob's TV", "Village Hall")}
    shown |= {"oak_chair": "Oak Chair", "village_well": "Well", "Bed.001": "Bed 001"}
    for number, name in enumerate(shown):
        piece(bpy, name, 2 * number)
    village()
    export("village/models/village_seat.obj", collection="Стул", write_mod=True)
    index = generated(tmp_path, "index")
    assert not [
        each for each in (*shown.values(), "Seat") if f'description = "{each}"' not in index
    ]


def material(bpy, name, emission=0):
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value = (1, 1, 1, 1)
    inputs["Emission Strength"].default_value = emission
    return made


@pytest.mark.parametrize("target", ["NODE", "ENTITY", "STRUCTURE"])
@pytest.mark.parametrize(
    ("emissions", "lit"), [((1, 0), [True, False]), ((0, 1), [False, True]), ((0, 0), [True, True])]
)
def test_light_is_for_the_versions_that_glow(bpy, village, tmp_path, target, emissions, lit):
    lamp = piece(bpy, "Lamp", material=material(bpy, "Own", emissions[0]))
    stored = lamp.users_collection[0].luanti_obj
    stored.light, stored.first_target = 11, target
    stored.variants.add().material = material(bpy, "Other", emissions[1])
    village()
    texts = [generated(tmp_path, name) for name in ("village_lamp", "village_lamp_other")]
    assert ["light_source = 11" in each or "glow = 11" in each for each in texts] == lit


@pytest.fixture
def borrow(bpy, scenes, tmp_path):
    """Adds a model that shows a texture of one of a game's mods."""
    mods = tmp_path / "game/mods"
    write(tmp_path / "game/game.conf", "")
    needs = {"default": "", "wool": "default", "dye": "", "rival": "", "addon": "village"}
    for name, depends in needs.items():
        write(mods / name / "init.lua", "")
        write(mods / name / "mod.conf", f"name = {name}\ndepends = {depends}\n")
        png(mods / f"{name}/textures/{name}_wood.png", np.full((2, 2, 3), 99))
    png(mods / "rival/textures/default_wood.png", np.full((2, 2, 3), 50))

    def add(name):
        image = bpy.data.images.load(str(mods / f"{name}/textures/{name}_wood.png"))
        piece(bpy, name, 2 * len(bpy.data.collections), scenes.showing(name, image))

    return add


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name = village", "name = village\ndepends = default\n"),
        ("# é\r\ndepends=dye \r\ntitle = V\r\n", "# é\r\ndepends=dye, default \r\ntitle = V\r\n"),
        ("depends =\ntitle = V\n", "depends = default\ntitle = V\n"),
        ('depends = """\ndye\n"""\n', 'depends = """\ndye,\ndefault\n"""\n'),
        ('a = """\ndepends = b\n"""\n', 'a = """\ndepends = b\n"""\ndepends = default\n'),
        *(
            (same, same)
            for same in ("depends = wool", "depends = rival", "optional_depends = default")
        ),
    ],
)
def test_a_later_models_lender_is_listed_unless_needless(
    bpy, village, borrow, tmp_path, before, after
):
    piece(bpy, "First")
    village()
    conf = write(tmp_path / "village/mod.conf", before)
    borrow("default")
    for _ in range(2):
        village()
        assert conf.read_bytes() == after.encode()


def test_each_models_lender_is_listed_but_none_that_would_make_a_circle(village, borrow, tmp_path):
    for name in ("dye", "wool", "default", "addon"):
        borrow(name)
        village()
    assert mod_folders.dependencies(tmp_path / "village") == {"dye", "wool"}


def test_an_older_mod_gets_the_lender_in_depends_txt(village, borrow, tmp_path):
    old = write(tmp_path / "village/depends.txt", "dye?")
    borrow("default")
    village()
    assert old.read_text() == "dye?\ndefault\n"
    assert mod_folders.dependencies(tmp_path / "village") == {"dye", "default"}
