"""Measure fitted boxes on the corpus, and the mod runner against a running server."""

import json
import os
import re
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from luanti_obj.core import Model, load_as_luanti, mod_folders, read_obj
from luanti_obj.core.findings import Findings
from luanti_obj.core.geometry.box_fitting import fit_boxes
from luanti_obj.core.geometry.triangles import corner_points, fan
from luanti_obj.core.importer.by_name import registered_in
from luanti_obj.core.mod_reader.definitions import Definition
from luanti_obj.core.mod_reader.lookup import Lookup

import game

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("LUANTI_OBJ_CORPUS", ROOT.parent / "shared" / "corpus"))
DEBIAN = Path("/usr/share/games/minetest")
DEBIAN_MODS = [DEBIAN / name for name in ("games/minetest_game", "mods/mesecons", "mods/xdecor")]

_REGISTERED = """
local found = {}
local function flat(value, numbers)
    for _, item in ipairs(value or {}) do
        if type(item) == "table" then flat(item, numbers) else numbers[#numbers + 1] = item end
    end
    return numbers
end
local function add(name, kind, def, tiles, drawn, boxes)
    local names, size = {}, def.visual_size or {x = def.visual_scale or 1}
    for i, tile in ipairs(tiles or {}) do
        names[i] = type(tile) == "table" and (tile.image or tile.name or "?") or tile
    end
    for key, box in pairs(boxes) do boxes[key] = flat(box, {}) end
    found[kind .. " " .. name] = {mesh = drawn == "mesh" and def.mesh or "", tiles = names,
        size = {size.x, size.y or size.x, size.z or size.x}, boxes = boxes}
end
local function fixed(box) return box and box.type == "fixed" and box.fixed or nil end
for name, def in pairs(core.registered_nodes) do
    add(name, "NODE", def, def.tiles, def.drawtype, {drawn = fixed(def.node_box),
        collision = fixed(def.collision_box), selection = fixed(def.selection_box)})
end
for name, def in pairs(core.registered_entities) do
    local all = {}
    for _, key in ipairs({"visual", "mesh", "textures", "visual_size", "collisionbox"}) do
        all[key] = (def.initial_properties or def)[key] or def[key]
    end
    add(name, "ENTITY", all, all.textures, all.visual, {collision = all.collisionbox})
end
return found
"""
_OF_THE_ENGINE = re.compile(r"NODE (air|ignore)|ENTITY __builtin:.*")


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


def registered_by_a_server(folder: Path, packs: list[Path]) -> dict[str, dict]:
    mods = [mod for pack in packs for mod in mod_folders.mods_under(pack)]
    registered, _ = game.ask_server(folder, mods, _REGISTERED)
    return {key: entry for key, entry in registered.items() if not _OF_THE_ENGINE.fullmatch(key)}


def registered_by_us(folder: Path) -> dict[str, Definition]:
    found = {f"{d.target} {d.name}": d for d in registered_in(folder, Lookup(), Findings())}
    return {key: each for key, each in found.items() if not _OF_THE_ENGINE.fullmatch(key)}


def differences(ours: Definition | None, theirs: dict) -> list[str]:
    if not ours:
        return ["absent"]
    tiles = [tile and tile.expression for tile in ours.tiles]
    wanted = theirs["tiles"] or []
    # Overlays can lengthen our list, by repeating its last tile as the engine does.
    wanted += wanted[-1:] * (len(tiles) - len(wanted)) * any(t and t.overlay for t in ours.tiles)
    is_same = {
        "mesh": ours.mesh == theirs["mesh"],
        "tiles": tiles == wanted,
        "size": ours.size and np.allclose(ours.size, theirs["size"]),
    }
    for kind, numbers in (theirs["boxes"] or {}).items():
        whole = numbers if numbers and not len(numbers) % 6 else []
        boxes = np.sort(np.reshape(whole, (-1, 2, 3)), axis=1).ravel()
        own = np.ravel(getattr(ours, f"{kind}_boxes") or [])
        is_same[kind] = not len(boxes) or (len(own) == len(boxes) and np.allclose(own, boxes))
    return [name for name, same in is_same.items() if not same]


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
        theirs = registered_by_a_server(Path(folder), DEBIAN_MODS)
        ours = registered_by_us(Path(folder, "world/game"))
    wrong = [key for key, entry in theirs.items() if differences(ours.get(key), entry)]
    print(f"Of {len(theirs)} definitions on a server, {len(wrong)} differ from ours: {wrong}")


if __name__ == "__main__":
    main()
