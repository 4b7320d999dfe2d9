"""Random sequences of ordinary work, in which no file may lose what its model did not put there."""

import json
import random
import re
import shutil
from contextlib import suppress

import pytest

from support import contents, groups, write
from working import (
    duplicate,
    edit,
    enter_collection,
    layer_of,
    part,
    piece,
    registered,
    reopen,
    save,
)


class Desk:
    """Each model has a part whose material is `who_N`, so a file shows which model wrote it."""

    def __init__(self, bpy, folder, seed):
        self.bpy, self.folder, self.random = bpy, folder, random.Random(seed)
        self.count = self.undo_steps = self.rewritten = 0
        self.mod, self.blends = folder / "m", []
        self.known = {}  # every content that a model has read or written
        self.by_hand = set()

    def step(self):
        actions = [self.export, self.again, self.again, self.export_all, self.blenders_button]
        actions += [self.create, self.load, self.duplicate, self.rename, self.edit, self.edit]
        actions += [self.undo, self.save, self.reopen, self.copy_mod, self.edit_outside]
        action = self.random.choice(actions) if self.bpy.data.collections else self.create
        before = contents(self.folder)
        asked_for = None
        with suppress(RuntimeError):
            asked_for = action()
        after = contents(self.folder)
        if action not in (self.edit_outside, self.copy_mod):
            self.judge(before, after, asked_for, action.__name__)

    def judge(self, before, after, asked_for, action):
        for path in before.keys() - after.keys():
            assert path.suffix == ".png" and before[path] not in self.by_hand, (action, path)
            assert str(path) not in [image.filepath_from_user() for image in self.bpy.data.images]
        for path, content in after.items():
            earlier = before.get(path)
            if content == earlier or path.suffix.startswith(".blend"):
                continue
            if path.suffix != ".obj":
                assert earlier not in self.by_hand, (action, path)
                continue
            writer = max(map(int, re.findall(rb"g who_(\d+)", content)))
            if earlier is not None and path != asked_for:
                assert earlier in self.known[writer], (action, path)
                self.rewritten += 1
            self.known[writer].add(content)

    def pick(self):
        model = self.random.choice(sorted(self.bpy.data.collections, key=lambda c: c.name))
        self.bpy.context.view_layer.objects.active = model.objects[0]
        return model

    def path(self):
        return self.mod / f"models/m_{self.random.choice('abc')}.obj"

    def mark(self, collection):
        self.count += 1
        self.known[self.count] = set()
        part(self.bpy, f"who_{self.count}", collection)
        self.push()

    def push(self):
        self.bpy.ops.ed.undo_push()
        self.undo_steps += 1

    def create(self):
        self.mark(enter_collection(self.bpy, f"New {self.count}"))

    def load(self):
        path, layer = self.path(), self.bpy.context.view_layer
        layer.active_layer_collection = layer.layer_collection
        self.bpy.ops.import_scene.luanti_obj(filepath=str(path), target="ENTITY")
        self.mark(self.bpy.context.object.users_collection[0])
        self.known[self.count].add(path.read_bytes())

    def duplicate(self):
        self.mark(duplicate(self.bpy, self.pick()))

    def rename(self):
        self.pick().name = f"{self.random.choice('AZ')} {self.random.random()}"
        self.push()

    def edit(self):
        edit(self.pick().objects[0])
        self.push()

    def undo(self):
        if self.undo_steps > 1:
            self.bpy.ops.ed.undo()
            self.undo_steps -= 1

    def export(self):
        path = self.path()
        options = {"collection": self.pick().name, "write_mod": True, "target": "ENTITY"}
        self.bpy.ops.export_scene.luanti_obj(filepath=str(path), **options)
        return path

    def again(self):
        edit(self.pick().objects[0])
        self.bpy.ops.luanti_obj.export_again()

    def export_all(self):
        self.bpy.ops.luanti_obj.export_again(all_models=True)

    def blenders_button(self):
        self.bpy.ops.wm.collection_export_all()

    def save(self):
        folder = self.random.choice([self.mod, self.mod, *sorted(self.folder.glob("m*"))])
        path = folder / f"{self.random.choice('xy')}.blend"
        self.blends.append(save(self.bpy, path, copy=self.random.random() < 0.2))

    def reopen(self):
        if self.blends:
            reopen(self.bpy, self.random.choice(self.blends))
            self.undo_steps = 0

    def copy_mod(self):
        if self.mod.exists():
            copy = self.folder / f"m{len(list(self.folder.iterdir()))}"
            self.mod = shutil.copytree(self.mod, copy)
            self.blends += sorted(copy.glob("*.blend"))

    def edit_outside(self):
        files = [p for p in contents(self.folder) if p.suffix in (".obj", ".lua", ".png")]
        path = self.random.choice([self.path(), *sorted(files)])
        text = f"{groups(1) if path.suffix == '.obj' else ''}# {self.random.random()}\n"
        if path.suffix == ".lua":
            text = f"{path.read_text()}-- {self.random.random()}\n"
        self.by_hand.add(write(path, text).read_bytes())


@pytest.mark.parametrize("seed", range(12))
def test_no_file_loses_what_its_model_did_not_put_there(bpy, tmp_path, seed):
    desk = Desk(bpy, tmp_path, seed)
    desk.create(), desk.export(), desk.again(), desk.push()
    desk.known[1] |= {*contents(tmp_path).values()}
    for _ in range(80):
        desk.step()
    assert desk.rewritten, "a run in which nothing is written again would prove nothing"


class Workshop:
    """Work on one mod from several .blend files. Each model's material `who_N` says which it is."""

    def __init__(self, bpy, folder, seed):
        self.bpy, self.folder, self.random = bpy, folder, random.Random(seed)
        self.mod, self.count, self.blends = folder / "village", 0, []
        self.placed = {}  # every name that a world could hold, with the model that it showed
        self.may_ask = False
        self.exports = self.removals = 0

    def step(self):
        actions = [self.create, self.hide, self.move, self.rename, self.delete, self.edit]
        actions += [self.save_as, self.new_file, self.reopen, self.remove]
        action = self.random.choice(actions) if self.bpy.data.collections else self.create
        action()
        if self.random.random() < 0.6:
            self.export()

    def shown(self):
        """Return which model each name shows in a world, through its alias if it has one."""
        if not self.mod.exists():
            return {}
        found = {}
        for name, each in registered(self.mod).items():
            assert all((self.mod / "textures" / tile.expression).exists() for tile in each.tiles)
            text = (self.mod / "models" / each.mesh).read_text()
            found[name] = re.search(r"g (who_\d+)", text)[1]
            assert max(abs(float(x)) for x in re.findall(r"\nv (\S+)", text)) < 1.5, name
        aliases = json.loads((self.mod / ".luanti_obj.json").read_text()).get("aliases", {})
        return found | {old: found.get(new) for old, new in aliases.items()}

    def export(self, remove=""):
        before = contents(self.mod)
        try:
            self.bpy.ops.luanti_obj.export_mod(directory=str(self.mod), remove=remove)
        except RuntimeError as error:
            is_a_question = "overwrite=True" in str(error)
            assert (is_a_question and self.may_ask) or "nothing to export" in str(error), error
            assert contents(self.mod) == before
            return
        self.exports += 1
        shown, removed = self.shown(), self.placed.get(f"village:{remove}")
        gone = {name for name, who in self.placed.items() if shown.get(name) != who}
        assert {self.placed[name] for name in gone} <= {removed}
        self.removals += bool(gone)
        self.placed = {name: who for name, who in shown.items() if who}

    def pick(self):
        return self.random.choice(sorted(self.bpy.data.collections, key=lambda each: each.name))

    def fresh_name(self):
        self.count += 1
        return f"{self.random.choice('AZ')} {self.count}"

    def create(self):
        name = self.fresh_name()
        piece(self.bpy, name, self.count, self.bpy.data.materials.new(f"who_{self.count}"))

    def hide(self):
        model, how = self.pick(), self.random.choice(["eye", "render", "excluded", "shown"])
        layer_of(self.bpy, model).exclude = False
        model.objects[0].hide_set(how == "eye")
        model.objects[0].hide_render = how == "render"
        layer_of(self.bpy, model).exclude = how == "excluded"

    def move(self):
        self.pick().objects[0].location.x += self.random.uniform(2, 9)

    def rename(self):
        self.pick().name = self.fresh_name()

    def delete(self):
        self.bpy.data.collections.remove(self.pick())

    def edit(self):
        self.pick().objects[0].scale.z = self.random.uniform(0.5, 1.5)

    def save_as(self):
        self.blends.append(save(self.bpy, self.folder / f"{len(self.blends)}.blend"))

    def new_file(self):
        self.bpy.ops.wm.read_homefile(use_empty=True)
        self.may_ask = False

    def reopen(self):
        """An older copy of a model must ask before it replaces the newer."""
        if self.blends:
            reopen(self.bpy, self.random.choice(self.blends))
            self.may_ask = True

    def remove(self):
        if self.placed:
            self.export(self.random.choice(sorted(registered(self.mod))).removeprefix("village:"))


@pytest.mark.parametrize("seed", range(12))
def test_export_mod_loses_nothing_that_remove_did_not_name(bpy, tmp_path, seed):
    workshop = Workshop(bpy, tmp_path, seed)
    for _ in range(50):
        workshop.step()
    assert workshop.exports > 5 and workshop.placed
