"""Writing a model as GLB: one mesh with a primitive for each slot, one skin and one animation.

No material names a texture, so the game numbers the slots in the primitives' order.
"""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ...animation.keyframes import Track, tracks_of
from ...animation.skinning import undoing
from ...arrays import Array, Floats
from ...engine.mesh_buffers import MeshBuffer, buffers_of
from ...findings import Findings
from ...geometry.vectors import unit
from ...model import Model, Slot
from ...options import Output
from ...rig import NO_PARENT, Rig, Skin
from ..mesh_output import Encoded, Extras
from ..slot_layout import arrange
from .layout import (
    BINARY_CHUNK,
    COMPONENTS,
    JSON_CHUNK,
    MAGIC,
    MAX_VERTICES,
    MIRROR,
    MIRROR_MATRIX,
    WIDTHS,
)

_VERTICES, _INDICES = 34962, 34963
_COMPONENT_CODES = {np.dtype(dtype): code for code, dtype in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


def write(model: Model, path: Path, output: Output, extras: Extras, findings: Findings) -> Encoded:
    """Return the file for a model whose faces are cut."""
    model = arrange(model, output, findings, MAX_VERTICES)
    buffers, rig = buffers_of(model)
    if rig:
        rig = rig.multiplied(MIRROR_MATRIX, MIRROR_MATRIX)
        rig, buffers = _with_one_root(rig, buffers)
    document = _Document()
    if extras.comments:
        document.fields["asset"]["copyright"] = extras.comments.strip()
    document.add_mesh(buffers, model.slots)
    if rig:
        document.add_rig(rig)
    if path.suffix.lower() == ".gltf":
        return Encoded(model, {path: [document.as_text()]})
    return Encoded(model, {path: [document.as_binary()]})


class _Document:
    def __init__(self) -> None:
        self.fields: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Luanti OBJ"}}
        self._binary = bytearray()
        self._times: dict[bytes, int] = {}

    def add_mesh(self, buffers: list[MeshBuffer], slots: tuple[Slot, ...]) -> None:
        primitives = []
        materials: dict[Slot, int] = {}
        for each in buffers:
            arrays = {
                "POSITION": each.positions * MIRROR,
                "NORMAL": unit(each.normals) * MIRROR,
                "TEXCOORD_0": each.uvs,
            }
            if each.skin:
                arrays["JOINTS_0"] = each.skin.joints.astype("<u2")
                arrays["WEIGHTS_0"] = each.skin.weights
            attributes = {
                name: self._accessor(values, _VERTICES, has_bounds=name == "POSITION")
                for name, values in arrays.items()
            }
            # The game reverses the whole list, to turn each triangle over.
            indices = self._accessor(each.triangles.reshape(-1, 1)[::-1].astype("<u2"), _INDICES)
            material = materials.setdefault(slots[each.slot], len(materials))
            primitives.append({"attributes": attributes, "indices": indices, "material": material})
        self.fields["materials"] = [*map(_material, materials)]
        node = self._add("nodes", {"mesh": self._add("meshes", {"primitives": primitives})})
        self.fields["scene"] = self._add("scenes", {"nodes": [node]})

    def add_rig(self, rig: Rig) -> None:
        nodes, first = self.fields["nodes"], len(self.fields["nodes"])
        animation: dict[str, Any] = {"name": "Timeline", "samplers": [], "channels": []}
        for name, parent, track in zip(rig.names, rig.parents, tracks_of(rig), strict=True):
            rest = {
                key: _stored(key, value).tolist() for key, value in track.rest._asdict().items()
            }
            node = self._add("nodes", {"name": name, **rest})
            if parent == NO_PARENT:
                self.fields["scenes"][0]["nodes"].append(node)
            else:
                nodes[first + parent].setdefault("children", []).append(node)
            self._add_channels(animation, node, track, rig.frame_rate)
        undone = undoing(rig.rest)
        undone[:, 3] = (0, 0, 0, 1)
        matrices = self._accessor(undone.transpose(0, 2, 1).reshape(-1, 16).astype("<f4"))
        skin = {"joints": list(range(first, len(nodes))), "inverseBindMatrices": matrices}
        nodes[0]["skin"] = self._add("skins", skin)
        if animation["channels"]:
            animation["extras"] = {"frame_rate": float(rig.frame_rate)}
            self._add("animations", animation)

    def as_text(self) -> bytes:
        """Return a .gltf file. The game opens no second file, so the data is inside it."""
        data = base64.b64encode(self._binary).decode()
        return self._json(uri=f"data:application/octet-stream;base64,{data}")

    def as_binary(self) -> bytes:
        text = self._json()
        text += b" " * (-len(text) % 4)
        body = b"".join(
            struct.pack("<I4s", len(content), tag) + content
            for tag, content in ((JSON_CHUNK, text), (BINARY_CHUNK, self._binary))
        )
        return struct.pack("<4sII", MAGIC, 2, 12 + len(body)) + body

    def _json(self, **buffer: str) -> bytes:
        fields = self.fields | {"buffers": [{"byteLength": len(self._binary), **buffer}]}
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")

    def _add_channels(
        self, animation: dict[str, Any], node: int, track: Track, frame_rate: float
    ) -> None:
        for name, frames in track.keyed.items():
            if frames.tobytes() not in self._times:
                seconds = (frames[:, None] / frame_rate).astype("<f4")
                self._times[frames.tobytes()] = self._accessor(seconds, has_bounds=True)
            values = self._accessor(_stored(name, getattr(track.values, name)[frames]))
            channel = {
                "sampler": len(animation["samplers"]),
                "target": {"node": node, "path": name},
            }
            animation["channels"].append(channel)
            animation["samplers"].append({"input": self._times[frames.tobytes()], "output": values})

    def _accessor(self, values: Array, target: int = 0, *, has_bounds: bool = False) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": values.nbytes}
        if target:
            view["target"] = target
        self._binary += values.tobytes() + bytes(-values.nbytes % 4)
        accessor = {
            "bufferView": self._add("bufferViews", view),
            "componentType": _COMPONENT_CODES[values.dtype],
            "count": len(values),
            "type": _TYPES[values.shape[1]],
        }
        if has_bounds:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self._add("accessors", accessor)

    def _add(self, kind: str, entry: dict[str, Any]) -> int:
        self.fields.setdefault(kind, []).append(entry)
        return len(self.fields[kind]) - 1


def _stored(channel: str, values: Floats) -> Floats:
    if channel == "rotation":
        values = np.roll(values, -1, axis=-1)  # w comes last
    return values.astype("<f4")


def _material(slot: Slot) -> dict[str, Any]:
    """Return a material for other programs to show. The game takes its textures from Lua."""
    color = np.clip(slot.color or (1, 1, 1, 1), 0, 1).round(4).tolist()
    surface = {"baseColorFactor": color, "metallicFactor": 0}
    return {"name": slot.name, "pbrMetallicRoughness": surface}


def _with_one_root(rig: Rig, buffers: list[MeshBuffer]) -> tuple[Rig, list[MeshBuffer]]:
    """Add a root that stays still, if glTF needs one for all the joints or for a still vertex."""
    skins = [each.skin for each in buffers if each.skin]
    if rig.parents.count(NO_PARENT) == 1 and all(skin.weights[:, 0].all() for skin in skins):
        return rig, buffers
    rooted = []
    for buffer, skin in zip(buffers, skins, strict=True):
        joints, weights = np.where(skin.weights, skin.joints + 1, 0), skin.weights.copy()
        weights[weights[:, 0] == 0, 0] = 1
        rooted.append(buffer._replace(skin=Skin(joints, weights)))
    return rig.under_root(), rooted
