"""Measure fitted boxes on the corpus, and the Lua lookup against a running server."""

import json
import os
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from luanti_obj.core import Model, load_as_luanti, read_obj
from luanti_obj.core.findings import Findings
from luanti_obj.core.geometry.boxes import fit_boxes
from luanti_obj.core.geometry.triangles import corner_points, fan
from luanti_obj.core.mods import layout
from luanti_obj.core.mods.definitions import Definition
from luanti_obj.core.mods.lookup import Lookup

import game

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("LUANTI_OBJ_CORPUS", ROOT.parent / "shared" / "corpus"))
DEBIAN_MODS = [
    Path("/usr/share/games/minetest/games/minetest_game/mods"),
    Path("/usr/share/games/minetest/mods/mesecons"),
]

_REGISTERED = """
local found = {}
local function add(name, target, def, tiles)
    if type(def.mesh) ~= "string" then return end
    local names = {}
    for i, tile in ipairs(tiles or {}) do
        names[i] = type(tile) == "table" and (tile.name or tile.image) or tile
    end
    local scale = def.visual_scale or def.visual_size and def.visual_size.x or 1
    found[#found + 1] = {name = name, target = target, mesh = def.mesh, tiles = names,
        scale = scale}
end
for name, def in pairs(core.registered_nodes) do add(name, "NODE", def, def.tiles) end
for name, def in pairs(core.registered_entities) do
    local properties = def.initial_properties or def
    add(name, "ENTITY", properties, properties.textures)
end
return found
"""


def covers(boxes: np.ndarray, model: Model) -> bool:
    """Whether 45 points on each triangle, its corners and edges included, lie in some box."""
    weights = np.array([(i, j, 8 - i - j) for i in range(9) for j in range(9 - i)]) / 8
    points = np.tensordot(weights, corner_points(model, fan(model.face_offsets)), 1).reshape(-1, 3)
    inside = [((points > box[:3] - 5e-4) & (points < box[3:] + 5e-4)).all(axis=1) for box in boxes]
    return bool(np.any(inside, axis=0).all())


def volume(boxes: np.ndarray) -> float:
    """Of the boxes' union."""
    planes = [np.unique(boxes[:, [axis, axis + 3]]) for axis in range(3)]
    filled = np.zeros([len(axis) - 1 for axis in planes])
    for box in boxes:
        filled[tuple(slice(*np.searchsorted(planes[k], box[[k, k + 3]])) for k in range(3))] = 1
    return float(np.einsum("ijk,i,j,k", filled, *map(np.diff, planes)))


def enclosed_volume(path: Path) -> float | None:
    """None unless the model is closed, which shows in its area vectors cancelling out."""
    slots = load_as_luanti(path).slots
    a, b, c = np.concatenate(
        [slot.positions.astype(float)[slot.indices.T] for slot in slots], axis=1
    )
    areas = np.cross(b - a, c - a)
    inside = (a * areas).sum() / 6
    closed = np.linalg.norm(areas.sum(axis=0)) < 1e-5 * np.abs(areas).sum()
    return inside if closed and inside > 1e-6 else None


def registered_and_found(folder: Path) -> tuple[list[dict], list[Definition]]:
    """The mesh definitions of Debian's game and mesecons: as registered, and as read."""
    mods = [mod for pack in DEBIAN_MODS for mod in layout.mods_under(pack)]
    registered, _ = game.ask_server(folder, mods, _REGISTERED)
    return registered, [d for mod in mods for d in Lookup().definitions_in(mod, Findings())]


def agrees(found: Definition, registered: dict) -> bool:
    tiles = registered["tiles"] or []
    return (
        (found.mesh, found.target) == (registered["mesh"], registered["target"])
        and found.scale in (None, registered["scale"])
        and (len(found.tiles) == len(tiles) or not found.tiles_counted)
        and all(
            not ours or ours.expression == theirs
            for ours, theirs in zip(found.tiles, tiles, strict=False)
        )
    )


def main() -> None:
    fitted, bounded, covered = [], [], []
    for name, truth in json.loads((CORPUS / "luanti/expected.json").read_text()).items():
        if truth["loads"]:
            model = read_obj(CORPUS / "luanti" / name)
            boxes = fit_boxes(model, 8)
            covered.append(covers(boxes, model))
            if inside := enclosed_volume(CORPUS / "luanti" / name):
                fitted.append(volume(boxes) / inside - 1)
                bounded.append(
                    np.ptp(model.positions[model.corner_positions], axis=0).prod() / inside - 1
                )
    print(f"FIT with 8 boxes covers {sum(covered)} of {len(covered)} models.")
    print(
        f"Median excess volume of {len(fitted)} closed models: "
        f"FIT {median(fitted):.0%}, bounds {median(bounded):.0%}."
    )

    with tempfile.TemporaryDirectory() as folder:
        registered, found = registered_and_found(Path(folder))
    wrong = [d for d in found if not any(agrees(d, entry) for entry in registered)]
    print(f"The lookup finds {len(found)} definitions, {len(wrong)} of them wrong.")
    meshes = {entry["mesh"] for entry in registered if entry["mesh"].endswith(".obj")}
    textured = meshes & {d.mesh for d in found if any(d.tiles)}
    print(
        f"It textures {len(textured)} of {len(meshes)} OBJ models; not {sorted(meshes - textured)}."
    )


if __name__ == "__main__":
    main()
