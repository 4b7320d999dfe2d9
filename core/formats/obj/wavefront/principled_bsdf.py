"""Conversion between a library's entry and a Principled BSDF, by Blender's own conventions."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ....finding_codes import Code, Severity
from ....findings import Findings
from ....mtl_entry import Entry, Map
from ....text import quoted

MAPS_BY_INPUT = {
    "Base Color": ("map_Kd",),
    "Metallic": ("map_Pm", "map_refl", "refl"),
    "Roughness": ("map_Pr", "map_Ns"),
    "Specular IOR Level": ("map_Ks",),
    "Sheen Weight": ("map_Ps",),
    "Emission Color": ("map_Ke",),
    "Alpha": ("map_d",),
    "Normal": ("norm", "map_Bump", "bump"),
    "Displacement": ("disp",),
}
"""The map keywords for each input.

If an entry has several, the first counts. Displacement is an input of the material's output.
"""

# Each with the input's usual value, and what the file's number is multiplied by.
_EXTRAS = {
    "Ps": ("Sheen Weight", 0.0, 1.0),
    "Pc": ("Coat Weight", 0.0, 0.25),
    "Pcr": ("Coat Roughness", 0.03, 1.0),
    "aniso": ("Anisotropic", 0.0, 1.0),
    "anisor": ("Anisotropic Rotation", 0.0, 1.0),
}
INPUTS = (
    *(name for name in MAPS_BY_INPUT if name != "Displacement"),
    *("IOR", "Emission Strength", "Transmission Weight"),
    *(name for name, _, _ in _EXTRAS.values()),
)

# The models of `illum`, by what they have.
_WITH_HIGHLIGHT = (2,)
_WITH_REFLECTION = range(3, 9)
_GLASS = (4, 9)
_REFRACTING = (6, 7)
_SHARPEST = 1000
_USUAL_OPTIONS = {"-blendu": ["on"], "-blendv": ["on"], "-cc": ["off"], "-mm": [0, 1]}


def inputs_of(entry: Entry) -> dict[str, Any]:
    """Return the values of the Principled BSDF's inputs for an entry, by input name."""
    illum = entry.number("illum", 1)
    *color, alpha = entry.color
    has_highlight = illum in _WITH_HIGHLIGHT
    exponent = min(max(entry.number("Ns", _SHARPEST * has_highlight), 0), _SHARPEST)
    inputs = {
        "Base Color": (*color, 1),
        "Alpha": alpha,
        "Specular IOR Level": entry.number("Ks", float(has_highlight)),
        "Roughness": entry.number("Pr", 1 - math.sqrt(exponent / _SHARPEST)),
        "Metallic": entry.number("Pm", entry.number("Ka", 1) * (illum in _WITH_REFLECTION)),
    }
    ior = entry.number("Ni", float(illum in _REFRACTING))
    if ior > 0:
        inputs["IOR"] = ior
    emission = entry.numbers.get("Ke")
    if emission or "map_Ke" in entry.maps:
        inputs["Emission Strength"] = strength = max(1, *(emission or [1]))
        inputs["Emission Color"] = (
            *(max(value, 0) / strength for value in emission or (1, 1, 1)),
            1,
        )
    if entry.fraction("Tf") is not None and not _filters_nothing(entry):
        inputs["Transmission Weight"] = entry.number("Tf", 0)
    for keyword, (name, _, factor) in _EXTRAS.items():
        if keyword in entry.numbers:
            inputs[name] = entry.number(keyword, 0) * factor
    return inputs


def numbers_for(inputs: Mapping[str, Any]) -> dict[str, tuple[float, ...]]:
    """Return an entry's numbers in both the classic and the PBR form, for either kind of reader."""
    metallic = inputs["Metallic"]
    specular = inputs["Specular IOR Level"]
    is_clear = inputs["Alpha"] < 1
    if metallic and is_clear:
        illum = _REFRACTING[0]
    elif metallic:
        illum = _WITH_REFLECTION[0]
    elif is_clear:
        illum = _GLASS[1]
    elif specular:
        illum = _WITH_HIGHLIGHT[0]
    else:
        illum = 1
    numbers = {
        "Ns": ((1 - inputs["Roughness"]) ** 2 * _SHARPEST,),
        "Ka": (metallic or 1,) * 3,
        "Kd": tuple(inputs["Base Color"][:3]),
        "Ks": (specular,) * 3,
        "Ke": tuple(value * inputs["Emission Strength"] for value in inputs["Emission Color"][:3]),
        "Ni": (inputs["IOR"],),
        "d": (inputs["Alpha"],),
        "illum": (illum,),
        "Pr": (inputs["Roughness"],),
        "Pm": (metallic,),
    }
    if transmission := inputs["Transmission Weight"]:
        numbers["Tf"] = (transmission,) * 3
    for keyword, (name, usual, factor) in _EXTRAS.items():
        if not math.isclose(inputs[name], usual, abs_tol=1e-6):
            numbers[keyword] = (inputs[name] / factor,)
    return numbers


def maps_of(entry: Entry) -> dict[str, tuple[str, Map]]:
    """Return the keyword and the map for each input that has one."""
    return {
        name: (keyword, entry.maps[keyword])
        for name, keywords in MAPS_BY_INPUT.items()
        for keyword in reversed(keywords)
        if keyword in entry.maps
    }


def report_unshown(entry: Entry, findings: Findings) -> None:
    """Report the parts of an entry that Blender's material has no place for."""
    remedy = "If it matters, set it up in the Shader Editor."
    for keyword, what, severity in _unshown(entry):
        findings.add(
            Code.NOT_IMPORTED,
            f"Blender's material has no place for {quoted(what)}.",
            entry.lines[keyword],
            file=entry.library,
            topic=what,
            severity=severity,
            remedy=remedy,
        )


def _unshown(entry: Entry) -> Iterator[tuple[str, str, Severity]]:
    """Yield the keyword, wording and severity of each part that the material cannot show.

    A statement that only repeats another, or sets what is usual, leaves nothing out.
    """
    gives_metal = entry.number("illum", 1) in _WITH_REFLECTION
    if entry.number("Ka", 1) not in (0, 1) and not gives_metal:
        yield "Ka", "Ka", Severity.NOTE
    if entry.number("illum", 1) not in range(1, 10):
        yield "illum", f"illum {entry.number('illum', 1):g}", Severity.NOTE
    for keyword in {line.split()[0] for line in entry.others} & entry.lines.keys():
        yield keyword, keyword, Severity.NOTE
    shown = dict(maps_of(entry).values())
    for keyword, each in entry.maps.items():
        if keyword not in shown:
            is_repeat = any(each.file == other.file for other in shown.values())
            yield keyword, keyword, Severity.NOTE if is_repeat else Severity.WARNING
            continue
        for name, values in each.options.items():
            if not (_is_shown(keyword, each, name) or _USUAL_OPTIONS.get(name) == values):
                yield keyword, f"{keyword} {name}", Severity.NOTE


def _is_shown(keyword: str, own: Map, option: str) -> bool:
    channels: tuple[str, ...] = ("r", "g", "b", "m", "l")
    if keyword in ("map_Kd", "map_Ke"):
        channels = ("m",)
    shown = {
        "-bm": keyword in (*MAPS_BY_INPUT["Normal"], "disp"),
        "-type": own.word("-type") == "sphere",
        "-imfchan": own.word("-imfchan") in channels,
    }
    return shown.get(option, option in ("-s", "-o", "-clamp"))


def _filters_nothing(entry: Entry) -> bool:
    """Tell whether the entry's Tf is only an exporter's default for a solid material.

    Maya and 3ds Max write Tf 1 1 1 for every solid material. Only PBR writers mean glass.
    """
    is_pbr = "Pr" in entry.numbers or "Pm" in entry.numbers
    return entry.number("Tf", 0) == 1 and entry.color[3] == 1 and not is_pbr
