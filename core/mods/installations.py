"""Where Luanti keeps its mods and games on each system."""

import os
import sys
from pathlib import Path

_NAMES = ("luanti", "minetest")
FLATPAKS = ("org.luanti.luanti", "net.minetest.Minetest")


def user_folders() -> list[Path]:
    """Those that exist of the folders which hold a user's `mods`, `games` and `worlds`."""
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
    """On Windows, Luanti is a zip file that people unpack anywhere. The latest comes first."""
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
    """The folders that may hold games."""
    shared = [Path(f"/usr/share/{under}{name}") for under in ("", "games/") for name in _NAMES]
    return [folder / "games" for folder in (*user_folders(), *shared)]
