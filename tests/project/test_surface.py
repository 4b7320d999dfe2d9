import ast
import sys
import tomllib
import zipfile

import pytest

import extension
import surface
from support import ROOT

# Imports point one way: a part may import only those before it.
LAYERS = [
    {"arrays", "codes", "colors", "limits", "options", "text", "findings", "files", "traits"},
    {"toolkit", "standalone", "memo", "replacement", "confinement"},
    {"entries", "looks", "splines", "model"},
    {"geometry"},
    {"obj"},
    {"lua", "luanti", "wavefront", "corona"},
    {"running", "textures"},
    {"dialects", "drawing", "mods"},
    {"mod_writer"},
    {"jobs"},
    {"__init__"},
]


def test_the_public_surface_is_what_was_promised(bpy):
    """A line may be added to surface.txt with a new feature, but never changed or removed."""
    present = [*surface.library(), *surface.command_line(), *surface.blender(bpy)]
    assert sorted(present) == sorted((ROOT / "tests/released/surface.txt").read_text().splitlines())


def imports_of(path):
    """Full module names, with relative ones resolved against the checkout."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["", *path.relative_to(ROOT).parts[: -node.level]] if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def layer(part):
    return next(rank for rank, parts in enumerate(LAYERS) if part.removesuffix(".py") in parts)


def test_the_core_imports_only_downwards():
    for path in (ROOT / "core").rglob("*.py"):
        for name in imports_of(path):
            if not name[0]:
                assert name[1] == "core", path
                assert layer(name[2]) <= layer(path.relative_to(ROOT / "core").parts[0]), (
                    path,
                    name,
                )


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("core", {"bpy", "bmesh", "mathutils", "rich", "luanti_obj"}),
        ("cli", {"bpy", "operators"}),
        ("operators", {"cli", "rich", "mapbox_earcut", "PIL", "luanti_obj", "threading"}),
    ],
)
def test_each_half_keeps_to_its_own_dependencies(package, forbidden):
    for path in (ROOT / package).rglob("*.py"):
        assert not forbidden & {name[0] or name[1] for name in imports_of(path)}, path


def test_the_zip_imports_nothing_that_it_lacks(installed, tmp_path):
    bundled = {*sys.stdlib_module_names, "bpy", "bpy_extras", "bmesh", "mathutils", "numpy", "lupa"}
    modules = [
        n for n in zipfile.ZipFile(extension.build(tmp_path)).namelist() if n.endswith(".py")
    ]
    present = {name.removesuffix(".py").removesuffix("/__init__") for name in modules}
    assert "core/toolkit" in present
    for module in modules:
        for top, *rest in imports_of(ROOT / module):
            own = "/".join(rest)
            is_a_module = (ROOT / f"{own}.py").exists() or (ROOT / own).is_dir()
            wanted = own if is_a_module else "/".join(rest[:-1])
            assert top in bundled if top else wanted in present, (module, top, own)


def test_the_extension_and_the_package_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert manifest["version"] == project["project"]["version"]
    markers = (
        path for top in ("cli", "core", "operators") for path in (ROOT / top).rglob("__init__.py")
    )
    packages = {".".join(("luanti_obj", *path.parent.relative_to(ROOT).parts)) for path in markers}
    assert set(project["tool"]["setuptools"]["packages"]) == {"luanti_obj", *packages}
