"""Take the manual's pictures, by working a real Blender window with the mouse and keyboard.

The bpy module has no window, so this needs Blender itself, and xdotool. Name another program with
--program, or a chroot that holds Debian's with --chroot. The pictures go to build/pictures/.
"""

import argparse
import itertools
import math
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageGrab

import extension
import game
from village import PLACES

WIDTH, HEIGHT = 1280, 900
OUT = extension.ROOT / "build" / "pictures"

# Runs inside Blender: carries out the statements that appear in a folder, and answers each.
_LISTENER = """
import pathlib, sys, traceback, bpy
folder = pathlib.Path(sys.argv[-1])
sys.path.append(str(folder))
names = {"bpy": bpy}

def listen():
    for request in sorted(folder.glob("*.request")):
        window = bpy.context.window_manager.windows[0]
        area = max(window.screen.areas, key=lambda area: area.width * area.height)
        names.update(area=area, answer="")
        try:
            with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
                exec(request.read_text(), names)
        except Exception:
            names["answer"] = traceback.format_exc()
        request.write_text(str(names["answer"]))
        request.rename(request.with_suffix(".answer"))
    return 0.1

bpy.app.timers.register(listen, persistent=True)
"""
_LAWN = 'core.register_node("lawn:grass", {tiles = {"[combine:1x1^[noalpha^[colorize:#5c8a42"}})'
_PREFERENCES = """import bpy
view = bpy.context.preferences.view
view.show_splash = view.show_tooltips = False
view.filebrowser_display_type = "SCREEN"
bpy.ops.wm.save_userpref()
"""


class Window:
    def __init__(self, display: str, folder: Path) -> None:
        self._display, self._folder, self._numbers = display, folder, itertools.count()

    def run(self, statements: str) -> str:
        """Run Python in Blender, and give back what it leaves in `answer`."""
        draft = self._folder / f"{next(self._numbers):04}.draft"
        draft.write_text(statements)
        draft.rename(draft.with_suffix(".request"))
        for _ in range(1200):
            time.sleep(0.1)
            if draft.with_suffix(".answer").exists():
                answer = draft.with_suffix(".answer").read_text()
                if answer.startswith("Traceback"):
                    raise RuntimeError(answer)
                return answer
        raise TimeoutError(statements)

    def _xdotool(self, *arguments: object) -> None:
        environment = {**os.environ, "DISPLAY": self._display}
        subprocess.run(["xdotool", *map(str, arguments)], env=environment, check=True)
        # Blender is done with the event once it has answered twice.
        self.run("")
        self.run("")

    def point(self, x: int, y: int) -> None:
        self._xdotool("mousemove", x + 1, y, "sleep", 0.1, "mousemove", x, y)

    def click(self, x: int, y: int) -> None:
        self.point(x, y)
        self._xdotool("click", 1)

    def press(self, *keys: str) -> None:
        for key in keys:
            self._xdotool("key", key)

    def type(self, text: str) -> None:
        self._xdotool("type", text)

    def picture(self, name: str, box: tuple[int, int, int, int] | None = None) -> Image.Image:
        time.sleep(1)
        image = ImageGrab.grab(box, xdisplay=self._display).convert("RGB")
        image.save(OUT / f"{name}.png")
        return image


@contextmanager
def blender_window(program: str, chroot: Path | None) -> Iterator[tuple[Window, Path, Path]]:
    """A window, and a scratch folder as this process and as Blender see it."""
    root = chroot or Path("/")
    with (
        tempfile.TemporaryDirectory(dir=root / "tmp") as scratch,
        game.virtual_screen(WIDTH, HEIGHT) as display,
    ):
        folder, inside = Path(scratch), "/" / Path(scratch).relative_to(root)
        extension.build(folder)
        for name in ("scenes.py", "village.py"):
            shutil.copy(extension.ROOT / "tools" / name, folder)
        command = ["chroot", chroot, program] if chroot else [program]
        environment = {**os.environ, "HOME": str(inside), "DISPLAY": display}
        quiet = {"env": environment, "stdout": subprocess.DEVNULL}
        install = [
            "extension",
            "install-file",
            "-r",
            "user_default",
            "-e",
            inside / "luanti_obj.zip",
        ]
        subprocess.run([*command, "--command", *install], check=True, **quiet)
        subprocess.run([*command, "-b", "--python-expr", _PREFERENCES], check=True, **quiet)
        geometry = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        with game.running([*command, *geometry, "--python-expr", _LISTENER, "--", inside], **quiet):
            yield Window(display, folder), folder, inside


# Places in Blender 4.3's default layout, at this size.
SIDEBAR_TAB, VIEWPORT = (1043, 248), (300, 700)
EXPORT_MOD, CHECK = (900, 182), (848, 275)
DIALOG, WORKSPACE = (539, 135, 995, 383), (200, 82, 1058, 810)


# One viewpoint for both, in Blender's axes: the eye, and how far it is turned right and raised.
EYE, TURN, RISE = (-4.6, -12.4, 2.4), 0.41, -0.045


def in_blender(window: Window, home: Path) -> None:
    window.run(f"""
import mathutils, village
bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
village.build()
bpy.ops.object.select_all(action="DESELECT")
bpy.context.view_layer.objects.active = bpy.data.objects["Roof"]
bpy.context.scene.view_settings.view_transform = "Standard"
bpy.context.preferences.addons[{extension.MODULE!r}].preferences.mods = '{home}/mods'
space = area.spaces[0]
space.shading.type, space.show_region_ui, space.lens = "MATERIAL", True, 50
space.overlay.show_cursor = space.show_gizmo = False
view = space.region_3d
view.view_location, view.view_distance = {EYE}, 0.001
view.view_rotation = mathutils.Euler(({math.pi / 2 + RISE}, 0, {-TURN})).to_quaternion()""")
    window.point(*VIEWPORT)
    window.click(*SIDEBAR_TAB)
    window.click(*EXPORT_MOD)
    window.type("village")
    window.press("Return")
    window.picture("export-mod", DIALOG)
    window.press("Return")
    window.click(*CHECK)
    window.point(*VIEWPORT)
    window.picture("sidebar", WORKSPACE)
    window.picture("village-in-blender", (288, 200, 768, 640))


def in_the_game(folder: Path) -> None:
    nodes = (
        f'core.set_node(vector.new({x}, 0, {y}), {{name = "village:{name}"}})'
        for name, (x, y) in PLACES.items()
    )
    stage = f"""{" ".join(nodes)}
        for x = -20, 20 do for z = -14, 20 do
            core.set_node(vector.new(x, -1, z), {{name = "lawn:grass"}})
        end end
        player:set_sky({{type = "plain", base_color = "#8cbafa", clouds = false}})
        player:set_fov(33)
        player:set_pos(vector.new({EYE[0]}, {EYE[2] - 0.5}, {EYE[1]}))
        player:set_look_horizontal({-TURN})
        player:set_look_vertical({-RISE})"""
    (folder / "mods/lawn").mkdir()
    (folder / "mods/lawn/init.lua").write_text(_LAWN)
    shown = Image.fromarray(game.look(folder / "game", [*(folder / "mods").iterdir()], stage))
    pair = Image.new("RGB", (970, 440), "white")
    pair.paste(Image.open(OUT / "village-in-blender.png"))
    pair.paste(shown.crop((80, 20, 560, 460)), (490, 0))
    pair.save(OUT / "blender-and-game.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="blender")
    parser.add_argument("--chroot", type=Path)
    options = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    with blender_window(options.program, options.chroot) as (window, folder, home):
        in_blender(window, home)
        in_the_game(folder)


if __name__ == "__main__":
    main()
