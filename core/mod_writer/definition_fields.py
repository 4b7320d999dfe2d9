"""The Lua that shows a model as a node or an entity. It runs on 5.6.1 and on current releases."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry.coordinate_spaces import units_per_node
from ..lua.serializer import Literal, to_lua
from ..mod_reader.tile_definitions import as_literal
from ..model_settings import ModelSettings, Placement
from ..options import Space, Target
from ..slot_appearance import Alpha, Tile
from .texture_files import Textures


@dataclass(frozen=True, eq=False)
class DefinitionFields:
    mesh: str
    space: Space
    textures: Textures
    """In the engine's order, split slots included."""
    collision_boxes: Floats
    selection_boxes: Floats
    model_settings: ModelSettings

    def fields(self) -> dict[str, Literal]:
        """A node's fields or an entity's; for both, those two as `node` and `entity`."""
        if self.space.target is Target.BOTH:
            return {"node": self._node(), "entity": self._entity()}
        return self._node() if self.space.target is Target.NODE else self._entity()

    def _node(self) -> dict[str, Literal]:
        scale = self.space.stretch_x / units_per_node(self.space)
        overlays = [slot.tile.overlay or Tile("") for slot in self.textures.slots]
        return {
            "drawtype": "mesh",
            "mesh": self.mesh,
            "tiles": [as_literal(slot.tile) for slot in self.textures.slots],
            **(
                {"overlay_tiles": [*map(as_literal, overlays)]}
                if any(each.expression for each in overlays)
                else {}
            ),
            "use_texture_alpha": self.textures.alpha.name.lower(),
            "paramtype": "light",
            **(
                {}
                if self.model_settings.placement is Placement.FIXED
                else {"paramtype2": "facedir"}
            ),
            **({} if self.model_settings.is_solid else {"walkable": False}),
            **(
                {"light_source": light}
                if (light := self.model_settings.light or self.textures.light_level)
                else {}
            ),
            **({"visual_scale": scale} if scale != 1 else {}),
            "collision_box": {"type": "fixed", "fixed": self.collision_boxes.tolist()},
            "selection_box": {"type": "fixed", "fixed": self.selection_boxes.tolist()},
        }

    def _entity(self) -> dict[str, Literal]:
        size = [self.space.visual_scale * factor for factor in self.space.stretch]
        return {
            "visual": "mesh",
            "mesh": self.mesh,
            "textures": [slot.still for slot in self.textures.slots],
            # An entity cuts out fully transparent pixels without being asked.
            "use_texture_alpha": self.textures.alpha is Alpha.BLEND,
            # It has one setting for all its slots, and drawing a back face too many hides nothing.
            "backface_culling": all(slot.tile.backface_culling for slot in self.textures.slots),
            **(
                {"glow": light}
                if (light := self.model_settings.light or self.textures.light_level)
                else {}
            ),
            **({"visual_size": dict(zip("xyz", size, strict=True))} if size != [1, 1, 1] else {}),
            **({} if self.model_settings.is_solid else {"physical": False}),
            "collisionbox": _one_box(self.collision_boxes),
            "selectionbox": _one_box(self.selection_boxes),
        }


def generated_file(fields: Literal) -> str:
    return (
        "-- Written by Luanti OBJ at each export. Put your own code in init.lua:\n"
        "-- once this file is changed, exports leave it alone.\n"
        f"return {to_lua(fields)}\n"
    )


def registration(mod: str, item: str, target: Target, table: str) -> str:
    """Statements that register `mod:item` from the fields that the expression `table` gives."""
    name = to_lua(f"{mod}:{item}")
    node, entity = ("model.node", "model.entity") if target is Target.BOTH else ("model", "model")
    lines = [f"local model = {table}"]
    if target is not Target.ENTITY:
        lines += [
            f"{node}.description = {to_lua(item.replace('_', ' ').title())}",
            f"{node}.groups = {{oddly_breakable_by_hand = 3}}",
            f"core.register_node({name}, {node})",
        ]
    if target is not Target.NODE:
        lines += [
            f"{entity}.physical = true",
            f"core.register_entity({name}, {{initial_properties = {entity}}})",
        ]
    return "".join(line + "\n" for line in lines)


def _one_box(boxes: Floats) -> list[float]:
    return list(np.concatenate([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)]).tolist())
