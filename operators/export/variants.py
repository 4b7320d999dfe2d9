"""A model's variants: the same faces, with some materials swapped for others."""

from dataclasses import replace
from functools import cache

from bpy.types import Collection, Material

from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.text import identifier, quoted
from ..scene.mesh_data import MeshData
from ..settings.blend_data import settings
from .model_contents import Contents


def swaps_of(model: Collection) -> list[tuple[str, Material | None, Material]]:
    """Return each variant's name, the material that it replaces, and its own."""
    stored = settings(model)
    rows = (row for row in stored.variants if row.material)
    return [(row.name.strip() or row.material.name, stored.varied, row.material) for row in rows]


def swapped(
    contents: Contents, name: str, old: Material | None, new: Material, findings: Findings
) -> Contents:
    if not identifier(name):
        findings.refuse(Code.SAME_NAME, f"The variant {quoted(name)} needs a letter in its name.")
    swaps: dict[Material | None, Material] = {old or contents.materials[0]: new}
    if swaps.keys().isdisjoint(contents.materials):
        message = f"The variant {quoted(name)} replaces no material that the model has."
        findings.add(
            Code.MATERIAL_DIFFERS, message, topic=name, remedy="Choose another in the sidebar."
        )

    @cache
    def shape_for(shape: MeshData) -> MeshData:
        return replace(shape, materials=tuple(swaps.get(each, each) for each in shape.materials))

    instances = [
        replace(instance, shape=shape_for(instance.shape)) for instance in contents.instances
    ]
    materials = dict.fromkeys(swaps.get(each, each) for each in contents.materials)
    return contents._replace(instances=instances, materials=list(materials))
