"""Build the extension's zip, with Lua for one platform, using nothing but Python and pip."""

import argparse
import platform
import re
import subprocess
import sys
import tomllib
import zipfile
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# Linux distributions run Blender on their own Python, so each version gets a wheel.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "windows-x64": "win_amd64",
    "windows-arm64": "win_arm64",
    "linux-x64": "manylinux2014_x86_64",
    "linux-arm64": "manylinux2014_aarch64",
    "macos-x64": "macosx_11_0_x86_64",
    "macos-arm64": "macosx_11_0_arm64",
}
_MANIFEST = "blender_manifest.toml"


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def wheels_for(name: str) -> list[Path]:
    """They are downloaded once, into `build/wheels/`."""
    [wanted] = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["bundled"]
    wheels = {}
    for python in PYTHONS:
        folder = BUILD / "wheels" / f"{wanted.replace('==', '-')}-{name}-{python}"
        if not any(folder.glob("*.whl")):
            choice = [
                "--platform",
                PLATFORMS[name],
                "--python-version",
                python,
                "--only-binary=:all:",
            ]
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest"]
            subprocess.run([*download, folder, *choice, wanted], check=True)
        wheel = next(folder.glob("*.whl"))
        # A wheel for the stable interface serves the later versions too.
        if not any("abi3" in earlier for earlier in wheels):
            wheels[wheel.name] = wheel
    return list(wheels.values())


def shipped_files(folder: Path, excluded: list[str]) -> list[Path]:
    files = []
    for path in sorted(folder.iterdir()):
        end = "/" if path.is_dir() else ""
        forms = (path.name, path.name + end, f"/{path.relative_to(ROOT).as_posix()}{end}")
        if not any(fnmatch(form, pattern) for form in forms for pattern in excluded):
            files += shipped_files(path, excluded) if end else [path]
    return files


def build(archive: Path, name: str) -> Path:
    manifest, wheels = (ROOT / _MANIFEST).read_text(), wheels_for(name)
    excluded = tomllib.loads(manifest)["build"]["paths_exclude_pattern"]
    listed = "".join(f'  "./wheels/{wheel.name}",\n' for wheel in wheels)
    bundled = f'platforms = ["{name}"]\nwheels = [\n{listed}]\n\n[permissions]'
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        zipped.writestr(_MANIFEST, re.sub(r"\[permissions\]", bundled, manifest, count=1))
        for file in shipped_files(ROOT, [*excluded, f"/{_MANIFEST}"]):
            zipped.write(file, file.relative_to(ROOT))
        for wheel in wheels:
            zipped.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also build a zip for every platform")
    options = parser.parse_args()
    print(build(BUILD / "luanti_obj.zip", this_platform()))
    for name in PLATFORMS if options.all else ():
        print(build(BUILD / f"luanti_obj-{name}.zip", name))


if __name__ == "__main__":
    main()
