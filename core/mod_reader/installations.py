"""Where Luanti keeps its mods and games on each system."""

import os
import shutil
import sys
from pathlib import Path

_NAMES = ("luanti", "minetest")
FLATPAKS = ("org.luanti.luanti", "net.minetest.Minetest")


def user_folders() -> list[Path]:
    """Return the existing folders that hold a user's `mods`, `games` and `worlds`."""
    home = Path.home()
    chosen = filter(None, (os.environ.get(f"{name.upper()}_USER_PATH") for name in _NAMES))
    if sys.platform == "win32":
        roaming = Path(os.environ.get("APPDATA", home))
        usual = [*(roaming / name.title() for name in _NAMES), *unpacked_folders()]
    elif sys.platform == "darwin":
        usual = [home / "Library/Application Support" / name for name in _NAMES]
    else:
        homes = [home, *(home / ".var/app" / name for name in FLATPAKS)]
        homes += [home / "snap" / name / "current" for name in _NAMES]
        usual = [each / f".{name}" for each in homes for name in _NAMES]
    return [folder for folder in (*map(Path, chosen), *usual) if os.path.isdir(folder)]  # noqa: PTH112


def unpacked_folders() -> list[Path]:
    """Return the folders into which Luanti was unpacked, the latest first.

    On Windows, Luanti is a zip file that people unpack anywhere.
    """
    home = Path.home()
    system = Path(os.environ.get("SYSTEMDRIVE", "C:") + "/")
    places = [home / name for name in ("", "Desktop", "Downloads", "Documents", "Games")]
    places += [system, system / "Games", system / "Program Files", home / "AppData/Local"]
    patterns = [f"{name}*/{inner}bin" for name in _NAMES for inner in ("", "*/")]
    found = (
        each.parent for place in places for pattern in patterns for each in place.glob(pattern)
    )
    return sorted(found, key=lambda folder: -folder.stat().st_mtime)


def game_folders() -> list[Path]:
    """Return the folders that may hold games."""
    shared = [Path(f"/usr/share/{under}{name}") for under in ("", "games/") for name in _NAMES]
    return [folder / "games" for folder in (*user_folders(), *shared)]


def find_program(chosen: Path | None = None) -> list[str] | None:
    """Return the command that starts Luanti.

    `chosen` may be the program, or a folder that has it.
    """
    suffix = ""
    if sys.platform == "win32":
        suffix = ".exe"
    inside = [
        f"{under}{name}{suffix}" for under in ("bin/", "", "Contents/MacOS/") for name in _NAMES
    ]
    if chosen:
        places = [chosen, *(chosen / each for each in inside)]
        return next(([str(each)] for each in places if os.path.isfile(each)), None)  # noqa: PTH113
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games", "/snap/bin"])
    if on_path := next(filter(None, (shutil.which(name, path=path) for name in _NAMES)), None):
        return [on_path]
    applications = [
        root / f"{name}.app"
        for root in (Path("/Applications"), Path.home() / "Applications")
        for name in _NAMES
    ]
    if sys.platform == "win32":
        folders = unpacked_folders()
    else:
        folders = applications
    if found := next(filter(None, map(find_program, folders)), None):
        return found
    stores = (Path.home() / ".local/share/flatpak/app", Path("/var/lib/flatpak/app"))
    installed = [name for name in FLATPAKS if any((store / name).is_dir() for store in stores)]
    if installed and (flatpak := shutil.which("flatpak")):
        return [flatpak, "run", installed[0]]
    return None


def find_mods_folder(program: list[str] | None) -> Path | None:
    """Return where that Luanti looks for the user's mods.

    The folder itself need not exist yet.
    """
    unpacked = None
    if program:
        unpacked = Path(program[0]).parent.parent
    if unpacked and (unpacked / "builtin").is_dir() and (unpacked / "mods").is_dir():
        return unpacked / "mods"
    folders = user_folders()
    if program and program[1:2] == ["run"]:
        folders = [each for each in folders if program[2] in each.parts]
        folders = folders or [Path.home() / ".var/app" / program[2] / ".minetest"]
    elif program and not folders and sys.platform == "linux":
        folders = [Path.home() / ".minetest"]
    if not folders:
        return None
    return folders[0] / "mods"
