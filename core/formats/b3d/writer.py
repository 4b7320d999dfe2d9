"""Writing a model as B3D: one mesh in its rest pose, and under it the joints with their keys."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...animation.keyframes import Track, tracks_of
from ...animation.transforms import Transform
from ...arrays import Floats, group_by, offsets_of
from ...engine.mesh_buffers import MeshBuffer, buffers_of
from ...findings import Findings
from ...model import Model, Slot
from ...options import Output
from ...rig import NO_PARENT, Rig, Skin
from ..mesh_output import Encoded, Extras
from ..slot_layout import arrange
from .layout import CHANNELS, CONJUGATE, HAS_NORMALS, WEIGHT, key_layout

_UNMOVED = Transform(np.zeros(3), np.array([1.0, 0, 0, 0]), np.ones(3))


def write(model: Model, path: Path, output: Output, _extras: Extras, findings: Findings) -> Encoded:
    """Return the file for a model whose faces are cut."""
    model = arrange(model, output, findings)
    buffers, rig = buffers_of(model)
    inside = [_mesh(buffers)]
    if rig:
        inside.append(_chunk(b"ANIM", struct.pack("<iif", 0, len(rig.poses), rig.frame_rate)))
        inside += _joints(rig, Skin.joined([each.skin for each in buffers if each.skin]))
    version = struct.pack("<i", 1)
    content = _chunk(b"BB3D", version, _brushes(model.slots), _node("", _UNMOVED, inside))
    return Encoded(model, {path: [content]})


def _chunk(tag: bytes, *parts: bytes) -> bytes:
    return b"".join([tag, struct.pack("<i", sum(map(len, parts))), *parts])


def _text(text: str) -> bytes:
    return text.encode(errors="replace") + b"\0"


def _floats(values: Floats) -> bytes:
    return values.astype("<f4").tobytes()


def _brushes(slots: Sequence[Slot]) -> bytes:
    """Return a white, opaque brush for each slot, which only keeps the slot's name."""
    plain = struct.pack("<5f2i", 1, 1, 1, 1, 0, 1, 0)
    return _chunk(b"BRUS", struct.pack("<i", 0), *(_text(slot.name) + plain for slot in slots))


def _mesh(buffers: Sequence[MeshBuffer]) -> bytes:
    """Return the mesh. No two slots share a vertex, which would lose its weights in one."""
    rows = [_floats(np.hstack([each.positions, each.normals, each.uvs])) for each in buffers]
    chunks = [_chunk(b"VRTS", struct.pack("<3i", HAS_NORMALS, 1, 2), *rows)]
    starts = offsets_of(np.array([len(each.positions) for each in buffers]))
    for each, start in zip(buffers, starts, strict=False):
        triangles = (each.triangles + start).astype("<i4").tobytes()
        chunks.append(_chunk(b"TRIS", struct.pack("<i", each.slot), triangles))
    return _chunk(b"MESH", struct.pack("<i", -1), *chunks)


def _node(name: str, rest: Transform, inside: Sequence[bytes]) -> bytes:
    place = np.concatenate([rest.translation, rest.scale, rest.rotation * CONJUGATE])
    return _chunk(b"NODE", _text(name), _floats(place), *inside)


def _joints(rig: Rig, skin: Skin) -> list[bytes]:
    """Return the nodes of the joints that have no parent, each with its children inside it."""
    own = list(zip(tracks_of(rig), _weights(skin, len(rig.names)), strict=True))
    children: dict[int, list[bytes]] = {joint: [] for joint in (NO_PARENT, *range(len(own)))}
    for joint, (track, weights) in reversed([*enumerate(own)]):
        inside = [weights, _keys(track), *reversed(children.pop(joint))]
        children[rig.parents[joint]].append(_node(rig.names[joint], track.rest, inside))
    return children[NO_PARENT][::-1]


def _weights(skin: Skin, joint_count: int) -> Iterator[bytes]:
    vertices, ranks = np.nonzero(skin.weights)
    table = np.empty(len(vertices), WEIGHT)
    table["vertex"], table["weight"] = vertices, skin.weights[vertices, ranks]
    for own in group_by(skin.joints[vertices, ranks], joint_count):
        yield _chunk(b"BONE", table[own].tobytes())


def _keys(track: Track) -> bytes:
    """Return a joint's keys, in one chunk, since not every release reads a second."""
    if not track.keyed:
        return b""
    flags = sum(CHANNELS[name].flag for name in track.keyed)
    frames = np.unique(np.concatenate([*track.keyed.values()]))
    values = track.values._replace(rotation=track.values.rotation * CONJUGATE)
    keys = np.empty(len(frames), key_layout(flags))
    keys["frame"] = frames + 1
    for name in track.keyed:
        keys[name] = getattr(values, name)[frames]
    return _chunk(b"KEYS", struct.pack("<i", flags), keys.tobytes())
