"""A material for each statement of a library, and a way to compare what Blender makes of them."""

from pathlib import Path

import numpy as np
from PIL import Image

from support import FACE, TRIANGLE, write

ENTRIES = [
    *("", "Kd 1 0.5 0", "Kd 0.5", "Ks 0.2 0.3 0.7", "Ns 250", "Ns 5000", "Ni 1.33", "Ni 0"),
    *("d 0.25", "Tr 0.25", "Tr 1", "Tr 0", "Ke 1 0.5 0", "Ke 4 2 0", "Ke 0 0 0"),
    *(f"illum {model}" for model in range(11)),
    *("illum 3\nKa 0.2 0.2 0.5", "illum 7\nNi 2\nd 0.5", "Tf 0.5 0.5 0.2", "Tf 1 1 1"),
    *(
        "Tf 1 1 1\nPr 0",
        "Ns 900\nPr 0.7",
        "Pm 0.6",
        "Ps 0.3",
        "Pc 1\nPcr 0.2",
        "aniso 0.2\nanisor 0.1",
    ),
    *(f"map_{name} color.png" for name in ("Kd", "Ks", "Ke", "Ns", "Pr", "Pm", "Ps", "refl")),
    *("map_d cut.png", "map_Kd cut.png\nmap_d cut.png", "map_d grey.png", "map_Kd absent.png"),
    *("map_Bump normal.png", "bump -bm 0.3 normal.png", "bump -bm 0.5 grey.png", "norm normal.png"),
    *("disp -bm 0.1 grey.png", "refl -type sphere color.png", "map_Kd -s 2 color.png"),
    *("map_Kd -s 4 4 1 -o 0.5 0 0 color.png", "map_Kd -o 5e-1 -2.5E-1 0 -s 1e1 1 1 color.png"),
    *("map_Kd -blendu on -mm 0 1 -texres 8 color.png", "map_Kd -clamp on color.png"),
    "map_Pr -imfchan g color.png",
]
_IMAGES = {
    "color": (200, 50, 0),
    "grey": (90, 90, 90),
    "normal": (128, 128, 255),
    "cut": (9, 9, 9, 0),
}
_VALUES = ("Strength", "Scale", "Location")


def with_library(folder, entry):
    for name, color in _IMAGES.items():
        Image.fromarray(np.full((2, 2, len(color)), color, np.uint8)).save(
            write(folder / f"{name}.png", "")
        )
    write(folder / "a.mtl", f"newmtl skin\n{entry}\n")
    return write(folder / "a.obj", f"mtllib a.mtl\n{TRIANGLE}usemtl skin\n{FACE}")


def feed_of(socket):
    if not socket.is_linked:
        return (np.round(np.array(getattr(socket, "default_value", 0), float), 4) + 0).tolist()
    node = (link := socket.links[0]).from_node
    inputs = [feed_of(each) for each in node.inputs if each.is_linked or each.name in _VALUES]
    if node.type == "TEX_IMAGE":
        inputs += [
            Path(node.image.filepath.replace("\\", "/")).name,
            node.extension,
            node.projection,
        ]
    return node.type, link.from_socket.name, inputs


def inputs_of(material):
    """Empty for a placeholder."""
    nodes = {node.type: node for node in material.node_tree.nodes} if material.node_tree else {}
    if not nodes:
        return {}
    inputs = {each.name: feed_of(each) for each in nodes["BSDF_PRINCIPLED"].inputs}
    color, strength = inputs.pop("Emission Color"), inputs.pop("Emission Strength")
    inputs["Emission"] = (
        [each * strength for each in color[:3]] if isinstance(color, list) else (color, strength)
    )
    return inputs | {"Displacement": feed_of(nodes["OUTPUT_MATERIAL"].inputs["Displacement"])}
