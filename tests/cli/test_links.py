"""A mod's files are those inside its folder once links are resolved."""

import os
import shutil

import numpy as np
import pytest
from luanti_obj.core import ObjError, mod_folders, read_obj
from luanti_obj.core.importer.by_name import prepare_node
from luanti_obj.core.importer.from_file import prepare_import
from luanti_obj.core.importer.source_file import ImportOptions
from luanti_obj.core.mod_reader.lookup import Lookup
from PIL import Image

from support import FACE, TRIANGLE, codes, contents, cube, mod, write

CODE = "link-not-followed"
MODEL = "hunter2 is the word\ng hunter2\n" + cube(normal_length=3)
LUA = 'core.register_node("m:b", {drawtype = "mesh", mesh = "hunter2.obj"})'
PRIVATE = {
    "models/m_a.obj": MODEL,
    "models/m_b.obj": MODEL,
    "src/m_b.obj": MODEL,
    "mod.conf": "name = hunter2\ndepends = hunter2\n",
    "depends.txt": "hunter2\n",
    "init.lua": LUA,
    "more.lua": LUA,
    "luanti-obj.toml": "hunter2 = 1\n",
}


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    return path


def move_and_link(path, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    link(path, path.rename(target))


def links_in(cli, *arguments):
    return [each["file"] for each in cli("check", *arguments, "--json")[1] if each["code"] == CODE]


@pytest.mark.parametrize("name", PRIVATE)
@pytest.mark.parametrize("given", ["m", "the link", "m/models/m_a.obj"])
def test_a_linked_file_is_reported_and_neither_quoted_nor_changed(cli, tmp_path, name, given):
    mod(tmp_path, cube(), 'tiles = {"m_absent.png"}')
    link(tmp_path / "m" / name, write(tmp_path / "private/file", PRIVATE[name]))
    path = given.replace("the link", f"m/{name}")
    assert links_in(cli, path) == [f"m/{name}"]
    for command in (["check", "--notes"], ["check", "--no-run"], ["list"], ["fix"]):
        assert "hunter2" not in cli(*command, path)[1]
    assert (tmp_path / "private/file").read_text() == PRIVATE[name]


@pytest.mark.parametrize("given", ["m", "m/models", "m/models/m_a.obj", "m/**/*.obj"])
@pytest.mark.parametrize("beside", ["notes.txt", "init.lua"])
def test_a_linked_folder_is_not_entered(cli, tmp_path, given, beside):
    mod(tmp_path, MODEL)
    move_and_link(tmp_path / "m/models", tmp_path / "private")
    write(tmp_path / "private" / beside, LUA)
    write(tmp_path / "private/luanti-obj.toml", "hunter2 = 1")
    before = contents(tmp_path / "private")
    assert links_in(cli, given) == ["m/models"]
    for command in (["check", "--notes"], ["list"], ["fix"], ["preview", "-o", "out.png"]):
        text = cli(*command, given)[1]
        assert "hunter2" not in text
        assert CODE in text
    assert contents(tmp_path / "private") == before
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize("name", ["models/m_b.obj", "media", "mod.conf"])
@pytest.mark.parametrize("target", ["absent", "m/absent", "itself"])
def test_a_dangling_link_is_reported(cli, tmp_path, name, target):
    mod(tmp_path, cube())
    link(tmp_path / "m" / name, tmp_path / target.replace("itself", f"m/{name}"))
    assert links_in(cli, "m") == [f"m/{name}"]


def test_links_do_not_lead_out_of_a_plain_folder_unless_they_are_named(cli, tmp_path):
    private = write(tmp_path / "private/a.obj", MODEL)
    link(tmp_path / "plain/a.obj", private)
    link(tmp_path / "plain/more", private.parent)
    assert links_in(cli, "plain") == ["plain/a.obj", "plain/more"]
    status, text = cli("check", "plain", "--notes")
    assert (status, "hunter2" in text) == (1, False)
    assert "hunter2" in cli("check", "plain/a.obj")[1]


def test_a_named_link_does_not_lead_out_of_a_modpack(cli, tmp_path):
    write(tmp_path / "pack/modpack.conf", "")
    link(tmp_path / "pack/a.obj", write(tmp_path / "private.obj", MODEL))
    assert links_in(cli, "pack/a.obj") == ["pack/a.obj"]


def test_a_mod_cannot_link_another_mod_into_itself(cli, tmp_path):
    mod(tmp_path, cube())
    link(tmp_path / "m/lib/other", write(tmp_path / "private/init.lua", LUA).parent)
    assert links_in(cli, "m/lib") == ["m/lib/other"]
    assert list(mod_folders.mods_under(tmp_path / "m/lib")) == []


def test_a_link_to_a_neighbour_leaves_the_mod(cli, tmp_path):
    mod(tmp_path / "mods", cube())
    write(tmp_path / "mods/other/init.lua", "")
    link(tmp_path / "mods/m/init.lua", write(tmp_path / "mods/other/code.txt", LUA))
    assert links_in(cli, "mods") == ["mods/m/init.lua"]
    assert "hunter2" not in cli("list", "mods")[1]


@pytest.mark.parametrize("name", ["textures", "textures/m_a.png"])
@pytest.mark.parametrize("folder", ["models", "."])
def test_a_linked_texture_is_not_drawn(cli, tmp_path, name, folder):
    model = mod(tmp_path, cube()).rename(tmp_path / "m" / folder / "m_a.obj")
    move_and_link(tmp_path / "m" / name, tmp_path / "private")
    assert CODE in cli("preview", model, "-o", "out.png", "--size", 32)[1]
    pixels = np.array(Image.open(tmp_path / "out.png"))
    assert not ((pixels[..., 0] > 100) & (pixels[..., 1] < 20)).any()
    imported = prepare_import(model, ImportOptions(), Lookup())
    assert imported.model.slots[0].image is None
    assert CODE in codes(imported.findings)


def test_info_and_imports_refuse_a_linked_model(cli, tmp_path):
    model = mod(tmp_path, MODEL)
    move_and_link(model, tmp_path / "private.obj")
    status, text = cli("info", model)
    assert (status, "hunter2" in text, "link" in text.split(": ", 1)[1]) == (1, False, True)
    with pytest.raises(ObjError) as by_name:
        prepare_node(tmp_path / "m", "a", ImportOptions(), Lookup())
    with pytest.raises(ObjError) as by_path:
        prepare_import(model, ImportOptions(), Lookup())
    assert CODE in codes(by_name.value.findings) & codes(by_path.value.findings)


@pytest.mark.parametrize("folder", ["models", "src"])
@pytest.mark.parametrize("written", ["linked.mtl", "../../private.mtl", "{}/private.mtl", ""])
def test_a_library_outside_the_mod_is_not_read(cli, tmp_path, folder, written):
    mod(tmp_path, cube())
    private = write(tmp_path / "private.mtl", "newmtl hunter2\nKd hunter2\n")
    if written:
        name, naming = "linked.mtl", f"mtllib {written.format(tmp_path)}\n"
    else:
        name, naming = "b.mtl", ""
    link(tmp_path / "m" / folder / name, private)
    model = write(tmp_path / "m" / folder / "b.obj", f"{naming}{TRIANGLE}usemtl a\n{FACE}")
    assert "hunter2" not in cli("check", model, "--dialect", "wavefront", "--notes")[1]
    assert CODE in codes(read_obj(model, "wavefront").findings)
    assert CODE in codes(prepare_import(model, ImportOptions(), Lookup()).findings)


@pytest.mark.parametrize("written", ["linked.png", "../../private.png", "{}/private.png"])
def test_a_librarys_image_outside_the_mod_is_dropped(tmp_path, written):
    model = mod(tmp_path, f"mtllib a.mtl\n{TRIANGLE}usemtl a\n{FACE}")
    private = shutil.copy(tmp_path / "m/textures/m_a.png", tmp_path / "private.png")
    link(model.with_name("linked.png"), private)
    write(model.with_name("a.mtl"), f"newmtl a\nmap_Kd {written.format(tmp_path)}\n")
    read = read_obj(model, "wavefront")
    # Blender would load even an image that is marked as missing, if its path led to a file.
    assert (read.slots[0].image, read.slots[0]._entry.maps) == (None, {})
    assert CODE in codes(read.findings)


def test_a_library_is_not_written_through_a_link(cli, tmp_path):
    mod(tmp_path, cube())
    link(tmp_path / "m/src/b.mtl", tmp_path / "private.mtl")
    write(tmp_path / "a.obj", f"{TRIANGLE}usemtl a\n{FACE}")
    cli("convert", "a.obj", "m/src/b.obj", "--from", "wavefront", "--to", "wavefront")
    assert (tmp_path / "m/src/b.obj").exists()
    assert not (tmp_path / "private.mtl").exists()


def test_the_layout_confines_a_folder_that_is_no_mod_yet(tmp_path):
    private = write(tmp_path / "private/a.png", "name = hunter2\n")
    for name in ("a.lua", "depends.txt", "game.conf", "models/a.obj"):
        link(tmp_path / "new" / name, private)
    link(tmp_path / "new/textures", private.parent)
    assert mod_folders.files_under(tmp_path / "new") == []
    assert not mod_folders.media_of(tmp_path / "new")
    assert not mod_folders.read_conf(tmp_path / "new/game.conf")
    assert not mod_folders.info_of(tmp_path / "new").depends


def test_only_mods_are_taken_from_a_linked_folder_of_mods(cli, tmp_path):
    mod(tmp_path / "home", cube())
    write(tmp_path / "home/private.obj", MODEL)
    link(tmp_path / "game/mods", tmp_path / "home")
    assert cli("check", "game")[1].startswith("Checked 1 model: 0 errors, 0 warnings")


@pytest.mark.parametrize("linked", ["game", "game/mods", "game/mods/m"])
@pytest.mark.parametrize("given", ["game", "game/mods/m", "game/mods/m/models/m_a.obj"])
def test_a_mods_own_folder_may_be_a_link(cli, tmp_path, linked, given):
    mod(tmp_path / "game/mods", cube(normal_length=3))
    write(tmp_path / "game/game.conf", "")
    move_and_link(tmp_path / linked, tmp_path / "elsewhere/real")
    assert [each["code"] for each in cli("check", given, "--json")[1]] == ["odd-normals"]
    assert "Mended 1 of 1" in cli("fix", given)[1]


@pytest.mark.parametrize("name", ["models", "models/m_a.obj", "textures", "init.lua"])
@pytest.mark.parametrize("given", ["m", "m/models"])
def test_a_link_may_stay_inside_the_mod(cli, tmp_path, name, given):
    model = mod(tmp_path, cube(normal_length=3))
    move_and_link(tmp_path / "m" / name, tmp_path / "m/assets/real")
    link(tmp_path / "m/LICENSE", write(tmp_path / "LICENSE", "nothing reads this"))
    assert [each["code"] for each in cli("check", given, "--json")[1]] == ["odd-normals"]
    cli("fix", given)
    assert "vn 3" not in model.read_text()
    assert (tmp_path / "m" / name).is_symlink()


def test_a_plain_model_may_have_its_library_and_images_elsewhere(tmp_path):
    image = write(tmp_path / "images/a.png", "")
    write(tmp_path / "libraries/a.mtl", f"newmtl a\nmap_Kd {image}\n")
    text = f"mtllib ../libraries/a.mtl\n{TRIANGLE}usemtl a\n{FACE}"
    assert read_obj(write(tmp_path / "work/a.obj", text), "wavefront").slots[0].image == image


def test_a_walk_resolves_only_links(tmp_path, monkeypatch):
    mod(tmp_path, cube())
    monkeypatch.setattr(os.path, "realpath", lambda path: pytest.fail(f"resolved {path}"))
    found = len(mod_folders.files_under(tmp_path)), len(mod_folders.media_of(tmp_path / "m"))
    monkeypatch.undo()
    assert found == (3, 2)
