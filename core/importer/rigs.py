"""What becomes of a file's rig in an import, which depends on what the game uses the model as."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..animation.pruning import without_idle_joints
from ..animation.skinning import renumbered
from ..finding_codes import Code
from ..findings import Findings
from ..formats.any_format import node_units_of
from ..formats.mesh_formats import format_of
from ..geometry.coordinate_spaces import stretched
from ..mod_reader.definitions import Definition
from ..mod_writer.registrations import kind_of
from ..model import Model
from ..options import Space
from .frame_ranges import with_named_ranges


def as_used(
    model: Model, path: Path, space: Space, definition: Definition | None, findings: Findings
) -> Model:
    """Return an entity's model with its animations named, or a node's as still as it is shown."""
    rig, skin = model._rig, model._skin
    if not kind_of(space.target).has_entity:
        units = node_units_of(model, format_of(path))
        if rig:
            message = "A node cannot move, so the file's bones and frames are left out."
            findings.add(Code.NOT_IMPORTED, message, remedy="Set Target to Entity to get them.")
        return stretched(replace(model, _rig=None, _skin=None), [1 / units] * 3)
    if not (rig and skin):
        return model
    # A joint without a name or a place of its own only holds the others together.
    is_placed = np.abs(rig.rest - np.identity(4)).max(axis=(1, 2)) > 1e-6
    named = {joint for joint, name in enumerate(rig.names) if name or is_placed[joint]}
    pruned, numbers = without_idle_joints(rig, named, skin)
    if not pruned.names:
        return replace(model, _rig=None, _skin=None)
    rig = with_named_ranges(pruned, path, definition)
    return replace(model, _rig=rig, _skin=renumbered(skin, numbers))
