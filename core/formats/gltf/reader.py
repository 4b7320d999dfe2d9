"""Reading glTF as the game's loader does. Each node is a joint, and the first animation plays."""

from typing import Any

import numpy as np

from ...animation.keyframes import Keys
from ...animation.skinning import skin_from, undoing
from ...animation.transforms import Transform, compose, invertible
from ...arrays import Floats, Ints
from ...engine.computed_normals import smooth_normals
from ...engine.mesh_buffers import MeshBuffer
from ...finding_codes import Code, Severity
from ...findings import Findings, ObjError
from ...geometry.vectors import apply, unit
from ...rig import NO_PARENT, Skin, check_rig_size
from ...text import listed, plural
from ..stored_scene import DamagedError, StoredJoint, StoredScene
from .accessors import Document
from .layout import MAX_VERTICES, MIRROR, MIRROR_MATRIX

_TRIANGLES = 4
_FRAME_RATES = (24, 30, 25, 20, 50, 60)
"""A file has only seconds. Its rate is the first of these that its keys fit, or else the last."""
_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def decode_gltf(content: bytes, findings: Findings) -> StoredScene:
    """Return what a file holds. Raises `DamagedError`, or `ObjError` past a limit."""
    document = Document(content)
    try:
        return _Loader(document, findings).load()
    except (DamagedError, ObjError):
        raise
    except KeyError as error:
        raise DamagedError(f"its JSON lacks {error}, or holds that where it cannot") from None
    except (TypeError, AttributeError, IndexError, OverflowError, ValueError):
        raise DamagedError("its JSON holds a value of the wrong kind or size") from None


class _Loader:
    def __init__(self, document: Document, findings: Findings) -> None:
        self._document, self._findings = document, findings
        self._scene = StoredScene(frame_rate=_FRAME_RATES[0])
        self._joints: dict[int, int] = {}
        """Each node's joint."""

    def load(self) -> StoredScene:
        document = self._document
        if needed := document.fields.get("extensionsRequired"):
            raise DamagedError(f"it needs {listed(needed)}, and the game has no extensions")
        self._read_nodes()
        for skin in document.fields.get("skins", []):
            self._read_bind_pose(skin)
        for number, joint in self._joints.items():
            node = document.entry("nodes", number)
            if "mesh" in node:
                for primitive in document.entry("meshes", node["mesh"])["primitives"]:
                    self._read_primitive(primitive, node, joint)
        self._read_animations(document.fields.get("animations", []))
        return self._scene

    def _read_nodes(self) -> None:
        nodes, joints = self._document.fields.get("nodes", []), self._scene.joints
        check_rig_size(len(nodes), 1, self._findings)
        children = {child for node in nodes for child in node.get("children", [])}
        pending = [(n, NO_PARENT) for n in reversed(range(len(nodes))) if n not in children]
        while pending:
            number, parent = pending.pop()
            node = self._document.entry("nodes", number)
            if number in self._joints:
                raise DamagedError("one of its nodes has two parents")
            self._joints[number] = len(joints)
            pending += [(child, len(joints)) for child in reversed(node.get("children", []))]
            parts = {name: node.get(name, value) for name, value in _DEFAULTS.items()}
            transform = Transform(**{name: _in_game(name, part) for name, part in parts.items()})
            bind, matrix = compose(transform), None
            if "matrix" in node:
                bind = matrix = _matrices(np.array(node["matrix"], float))[0]
            if parent != NO_PARENT:
                bind = joints[parent].bind @ bind
            name = str(node.get("name", ""))
            joints.append(
                StoredJoint(name, parent, transform, invertible(bind[None])[0], {}, matrix)
            )

    def _read_bind_pose(self, skin: dict[str, Any]) -> None:
        if "inverseBindMatrices" in skin:
            binds = undoing(_matrices(self._document.array(skin["inverseBindMatrices"], 16)))
            for place, node in enumerate(skin["joints"]):
                self._scene.joints[self._joints[node]].bind = binds[place]

    def _read_primitive(self, primitive: dict[str, Any], node: dict[str, Any], joint: int) -> None:
        document, attributes = self._document, primitive["attributes"]
        if "POSITION" not in attributes or primitive.get("mode", _TRIANGLES) != _TRIANGLES:
            message = "A part that is not a list of triangles is left out, as it is in the game."
            self._findings.add(Code.NOT_IMPORTED, message)
            return
        positions = document.array(attributes["POSITION"], 3) * MIRROR
        count = len(positions)
        if count > MAX_VERTICES:
            message = f"A part has {count:,} vertices, and the game takes {MAX_VERTICES:,}."
            self._findings.add(Code.GAME_REFUSES, message, severity=Severity.WARNING)
        triangles = self._triangles(primitive, count)
        normals = smooth_normals(positions, triangles)
        if "NORMAL" in attributes:
            normals[:] = document.array(attributes["NORMAL"], 3) * MIRROR
        uvs = np.zeros((count, 2), np.float32)
        if "TEXCOORD_0" in attributes:
            uvs[:] = document.array(attributes["TEXCOORD_0"], 2)
        if "skin" in node:
            skin = self._skin(attributes, document.entry("skins", node["skin"]), count)
        else:
            bind, skin = self._scene.joints[joint].bind, Skin.rigid(count, joint)
            positions, normals = apply(bind[:3], positions), unit(apply(bind[:3, :3], normals))

        material = {}
        if "material" in primitive:
            material = document.entry("materials", primitive["material"])
        slot = len(self._scene.buffers)
        if texture := material.get("pbrMetallicRoughness", {}).get("baseColorTexture"):
            document.entry("textures", slot := texture["index"])
        self._scene.slot_names.setdefault(slot, str(material.get("name", "")))
        self._scene.buffers.append(MeshBuffer(slot, positions, normals, uvs, triangles, skin))

    def _triangles(self, primitive: dict[str, Any], count: int) -> Ints:
        indices = np.arange(count)
        if "indices" in primitive:
            indices = self._document.array(primitive["indices"], 1).astype(np.int64).ravel()
        if len(indices) % 3:
            raise DamagedError("a list of triangles ends in the middle of one")
        if ((indices < 0) | (indices >= count)).any():
            raise DamagedError("a triangle names a vertex that its mesh does not have")
        return indices[::-1].reshape(-1, 3)

    def _skin(self, attributes: dict[str, Any], skin: dict[str, Any], count: int) -> Skin:
        numbers = np.array([self._joints[node] for node in skin["joints"]])
        joints, weights = [np.empty((count, 0), np.int64)], [np.empty((count, 0))]
        while f"JOINTS_{len(joints) - 1}" in attributes:
            pair = (attributes[f"{name}_{len(joints) - 1}"] for name in ("JOINTS", "WEIGHTS"))
            places, shares = (self._document.array(accessor, 4) for accessor in pair)
            joints.append(numbers[np.where(shares > 0, places, 0)])
            weights.append(shares)
            self._scene.has_bones = True
        table = np.hstack(joints)
        rows = np.arange(count).repeat(table.shape[1])
        return skin_from(rows, table.ravel(), np.hstack(weights).ravel(), count)[0]

    def _read_animations(self, animations: list[dict[str, Any]]) -> None:
        for animation in animations:
            if any(each.get("interpolation") == "CUBICSPLINE" for each in animation["samplers"]):
                raise DamagedError("it has cubic keys, and the game takes only linear ones")
            if any(each["target"]["path"] == "weights" for each in animation["channels"]):
                raise DamagedError("it animates shape keys, which the game cannot")
        if len(animations) > 1:
            others = plural(len(animations) - 1, "more animation")
            message = f"The file has {others}, which the game does not play before 5.17."
            remedy = "Blender's own glTF importer reads them all."
            self._findings.add(Code.NOT_IMPORTED, message, topic="animations", remedy=remedy)
        if animations:
            self._read_keys(animations[0])

    def _read_keys(self, animation: dict[str, Any]) -> None:
        in_seconds: dict[tuple[int, str], Keys] = {}
        for channel in animation["channels"]:
            name, sampler = channel["target"]["path"], animation["samplers"][channel["sampler"]]
            if name in _DEFAULTS and "node" in channel["target"]:
                times = self._document.array(sampler["input"], 1)[:, 0].astype(float)
                values = self._document.array(sampler["output"], len(_DEFAULTS[name]))
                if not 0 < len(times) <= len(values):
                    raise DamagedError("an animation has no keys, or fewer values than times")
                is_stepped = sampler.get("interpolation") == "STEP"
                keys = Keys(times, _in_game(name, values[: len(times)]), is_stepped)
                in_seconds.setdefault((self._joints[channel["target"]["node"]], name), keys)
        times = np.concatenate([[0], *(keys.frames for keys in in_seconds.values())])
        for rate in _FRAME_RATES:
            self._scene.frame_rate = rate
            if np.abs(times * rate - np.rint(times * rate)).max() < 0.02:
                break
        for (joint, name), keys in in_seconds.items():
            frames = (keys.frames * self._scene.frame_rate).round(2)
            self._scene.joints[joint].channels[name] = keys._replace(frames=frames)


def _in_game(channel: str, stored: Any) -> Floats:
    """Return a channel's values in the game's space."""
    values = np.array(stored, float)
    if channel == "translation":
        return values * MIRROR
    if channel == "rotation":
        return np.roll(values, 1, axis=-1) * (1, -1, -1, 1)
    return values * np.ones(3)


def _matrices(stored: Floats) -> Floats:
    matrices: Floats = MIRROR_MATRIX @ stored.reshape(-1, 4, 4).transpose(0, 2, 1) @ MIRROR_MATRIX
    return matrices
