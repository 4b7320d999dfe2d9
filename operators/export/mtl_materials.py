"""Describing a material as an entry of a material library."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material

from ...core.files import is_file, read_limited
from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.formats.obj.wavefront.principled_bsdf import INPUTS, MAPS_BY_INPUT, numbers_for
from ...core.limits import MAX_FILE_BYTES
from ...core.model import Slot
from ...core.mtl_entry import Entry, Map
from ...core.text import listed, quoted
from ...core.textures.png import encode_png
from ..materials.color_spaces import to_game_primaries
from ..materials.images import pixels_to_store
from ..materials.material_analysis import MaterialAnalysis, Method, is_default_grey
from ..materials.node_graph import Feed, Graph, output_of, uses_nodes
from ..materials.texture_mapping import Texture, texture_of
from ..settings.blend_paths import path_of

# For each node that shapes a relief: its keyword, and its inputs for the image and the strength.
_RELIEFS = {
    "NORMAL_MAP": ("map_Bump", "Color", "Strength"),
    "BUMP": ("bump", "Height", "Strength"),
    "DISPLACEMENT": ("disp", "Height", "Scale"),
}
# Other programs multiply a map by its number.
_BESIDE_A_MAP = {"Base Color": (1, 1, 1, 1), "Emission Color": (1, 1, 1, 1), "Alpha": 1}


class MtlBuilder:
    def __init__(self, copies: bool, unwritten_uv_maps: Container[str], findings: Findings) -> None:
        self._copies, self._findings = copies, findings
        self._unwritten_uv_maps = unwritten_uv_maps
        self._files: dict[Image, Map | None] = {}

    def described(self, slot: Slot, material: Material, analysis: MaterialAnalysis) -> Slot:
        """Return the slot with its material's entry, and report what that cannot hold."""
        graph = Graph()
        lacks: list[str] = []
        output = surface = None
        if uses_nodes(material):
            output = output_of(material)
        if output:
            surface = graph.feed(output.inputs["Surface"])
        if surface and surface.kind == "BSDF_PRINCIPLED":
            entry = self._principled(graph, surface, output, material, lacks)
        else:
            entry = self._plain(slot, analysis, lacks)
        if lacks:
            message = f"A library cannot hold {listed(lacks)} of {quoted(material.name)}."
            remedy = "Bake that to an image, and plug the image straight into the Principled BSDF."
            self._findings.add(Code.MATERIAL_DIFFERS, message, topic=material, remedy=remedy)
        diffuse = entry.maps.get("map_Kd")
        image = None
        if diffuse and diffuse.is_found:
            image = diffuse.file
        return replace(slot, color=entry.color, image=image, _entry=entry)

    def _plain(self, slot: Slot, analysis: MaterialAnalysis, lacks: list[str]) -> Entry:
        assert slot.color
        entry = Entry({"Kd": slot.color[:3], "d": slot.color[3:]})
        if analysis.method is Method.BAKE:
            lacks.append(analysis.difference.replace("its ", "the "))
        if analysis.texture and (own := self._map(analysis.texture, lacks)):
            entry.numbers["Kd"] = (1, 1, 1)
            entry.maps["map_Kd"] = own
            if analysis.shows_alpha:
                entry.maps["map_d"] = own
            if analysis.light:
                entry.maps["map_Ke"] = own
        if analysis.light:
            entry.numbers["Ke"] = entry.numbers["Kd"]
        return entry

    def _principled(
        self, graph: Graph, shader: Feed, output: Any, material: Material, lacks: list[str]
    ) -> Entry:
        feeds = {name: graph.input(shader, name) for name in INPUTS}
        inputs = {name: _value(feed, shader.node.inputs[name]) for name, feed in feeds.items()}
        # Where the shader's colour was left as it is, the viewport's is the one that was chosen.
        if not feeds["Base Color"].node and is_default_grey(inputs["Base Color"]):
            inputs["Base Color"] = material.diffuse_color[:]
            inputs["Alpha"] = min(inputs["Alpha"], material.diffuse_color[3])
        feeds["Displacement"] = graph.feed(output.inputs["Displacement"])
        if not inputs["Emission Strength"]:
            del feeds["Emission Color"]
        maps: dict[str, Map] = {}
        for name, feed in feeds.items():
            is_in_the_model = name == "Base Color" and feed.kind == "VERTEX_COLOR"
            if feed.constant is not None or is_in_the_model:
                continue
            if name in MAPS_BY_INPUT and (own := self._map_into(graph, name, feed, lacks)):
                maps.update([own])
                inputs[name] = _BESIDE_A_MAP.get(name, inputs.get(name))
            else:
                lacks.append(f"the {name}")
        for name in ("Base Color", "Emission Color"):
            inputs[name] = to_game_primaries(np.array([inputs[name]]))[0].tolist()
        return Entry(numbers_for(inputs), maps)

    def _map_into(
        self, graph: Graph, name: str, feed: Feed, lacks: list[str]
    ) -> tuple[str, Map] | None:
        keyword = MAPS_BY_INPUT[name][0]
        options: dict[str, Any] = {}
        if feed.kind in _RELIEFS:
            keyword, taking, strength = _RELIEFS[feed.kind]
            amount = graph.input(feed, strength)
            options["-bm"] = [_value(amount, feed.node.inputs[strength])]
            is_stacked = "Normal" in feed.node.inputs and graph.input(feed, "Normal").node
            if is_stacked or amount.constant is None or getattr(feed.node, "invert", False):
                lacks.append(f"all that shapes the {name}")
            feed = graph.input(feed, taking)
        elif name in ("Normal", "Displacement"):
            return None
        if feed.kind == "SEPARATE_COLOR" and feed.node.mode == "RGB":
            options["-imfchan"] = [feed.socket.name[0].lower()]
            feed = graph.input(feed, "Color")
        if feed.kind != "TEX_IMAGE" or not feed.node.image:
            return None
        if (feed.socket.name == "Alpha") != (name == "Alpha"):
            options.setdefault("-imfchan", ["l" if name == "Alpha" else "m"])
        own = self._map(texture_of(graph, feed), lacks)
        if not own:
            return None
        return keyword, replace(own, options={**own.options, **options})

    def _map(self, texture: Texture, lacks: list[str]) -> Map | None:
        node, matrix = texture.node, texture.matrix
        if node.image not in self._files:
            self._files[node.image] = self._file_for(node.image)
        options: dict[str, Any] = {}
        if node.projection == "SPHERE":
            options["-type"] = ["sphere"]
        elif matrix is None or abs(matrix[0, 1]) + abs(matrix[1, 0]) > 1e-6:
            lacks.append(f"the mapping of {quoted(node.image.name)}")
        else:
            if matrix[:2, 2].any():
                options["-o"] = [*matrix[:2, 2].tolist(), 0]
            if (matrix.diagonal() != 1).any():
                options["-s"] = matrix.diagonal().tolist()
        if texture.uv_map in self._unwritten_uv_maps:
            lacks.append(f"the UV map {quoted(texture.uv_map)}")
        if node.extension in ("EXTEND", "CLIP"):
            options["-clamp"] = ["on"]
        own = self._files[node.image]
        return own and replace(own, options=options)

    def _file_for(self, image: Image) -> Map | None:
        file = None
        if image.filepath and image.source != "GENERATED":
            file = path_of(image.filepath, image.library)
        if self._copies and (copy := _copy_of(image, file)):
            return copy
        is_found = bool(file and is_file(file))
        if not is_found or image.is_dirty:
            fault = "has changes that are not saved" if is_found else "has no file"
            message = f"The image {quoted(image.name)} {fault}, so the library cannot show it."
            remedy = None
            if image.has_data:
                remedy = "Save the image, or turn on Copy Textures."
            self._findings.add(Code.MISSING_IMAGE, message, topic=image, remedy=remedy)
        if not file:
            return None
        return Map(file, is_found)


def _value(feed: Feed, socket: Any) -> Any:
    value = feed.constant
    if value is None:
        value = getattr(socket, "default_value", None)
    if value is None or isinstance(value, float):
        return value
    return tuple(value)


def _copy_of(image: Image, file: Path | None) -> Map | None:
    name = bpy.path.clean_name(Path(image.name).stem)
    if file:
        name = file.name
    content = None
    if image.is_dirty or not file:
        name = f"{Path(name).stem}.png"
        pixels = pixels_to_store(image)
        if pixels is not None:
            content = encode_png(pixels)
    elif image.packed_file:
        content = bytes(image.packed_file.data)
    elif is_file(file):
        content = read_limited(file, MAX_FILE_BYTES)
    if not content:
        return None
    return Map(Path(name), content=content)
