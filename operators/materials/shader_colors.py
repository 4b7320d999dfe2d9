"""What each shader node contributes to a picture without lighting.

It shows `color + emission * strength`, and is `alpha` opaque, or less so with `transmission`.
"""

from typing import Any

NEUTRAL: dict[str, Any] = {
    "color": (0.0, 0.0, 0.0, 1.0),
    "alpha": 1.0,
    "emission": (0.0, 0.0, 0.0, 1.0),
    "strength": 0.0,
    "transmission": 0.0,
}
# A text names one of the node's inputs.
_PARTS: dict[str, dict[str, Any]] = {
    "BSDF_PRINCIPLED": {
        "color": "Base Color",
        "alpha": "Alpha",
        "emission": "Emission Color",
        "strength": "Emission Strength",
        "transmission": "Transmission Weight",
    },
    "EMISSION": {"emission": "Color", "strength": "Strength"},
    "BSDF_GLASS": {"color": "Color", "transmission": 1.0},
    "BSDF_REFRACTION": {"color": "Color", "transmission": 1.0},
    "BSDF_TRANSPARENT": {"alpha": 0.0},
    "HOLDOUT": {"alpha": 0.0},
}
_OTHER_SHADERS = {
    *("EMISSION", "HOLDOUT", "SUBSURFACE_SCATTERING", "EEVEE_SPECULAR", "BACKGROUND"),
    *("PRINCIPLED_VOLUME", "VOLUME_ABSORPTION", "VOLUME_SCATTER", "VOLUME_COEFFICIENTS"),
}
_METALS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")


def is_shader(node: Any) -> bool:
    """Return whether a node makes a shader, and does not only mix or pass on others."""
    return bool(node.type.startswith("BSDF_") or node.type in _OTHER_SHADERS)


def parts_of(shader: Any) -> dict[str, Any]:
    """Return an input's name or a value for each key of `NEUTRAL`."""
    if shader.type in _PARTS:
        return NEUTRAL | _PARTS[shader.type]
    for name in ("Base Color", "Color"):
        if name in shader.inputs:
            return NEUTRAL | {"color": name}
    return dict(NEUTRAL)


def unshown_in(shader: Any) -> set[str]:
    """Return the features of a shader that the game has no way to show."""

    def is_set(name: str) -> bool:
        socket = shader.inputs.get(name)
        return bool(socket and (socket.is_linked or socket.default_value > 0))

    normal = shader.inputs.get("Normal")
    has = {
        "metal": shader.type in _METALS or is_set("Metallic"),
        "bumps": normal and normal.is_linked,
    }
    return {name for name, is_there in has.items() if is_there}
