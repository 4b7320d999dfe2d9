"""What the index registers for a model or a variant: one class for each kind of thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from ..geometry.grid_slicing import Cell
from ..lua.serializer import Literal
from ..model_settings import ModelSettings, Placement
from ..options import Target

if TYPE_CHECKING:
    from .definition_fields import DefinitionFields


@dataclass(frozen=True, kw_only=True)
class Registration:
    """The fields are stored in the ledger under these names."""

    kind: ClassVar[str]
    """Its word in the ledger, and its function in the generated library."""
    has_node: ClassVar[bool] = True
    has_entity: ClassVar[bool] = False
    has_parts: ClassVar[bool] = False
    """Whether its model is cut along the node grid."""
    draws_own_icon: ClassVar[bool] = False
    """Whether the game shows its mesh in the inventory."""

    name: str
    file: str
    """The generated Lua that holds its fields, as a path within the mod."""
    description: str = ""
    icon: str = ""
    material: str = ""
    """A variant's material, by which it is known again after it is renamed."""
    former_parts: tuple[str, ...] = ()
    """The parts that it had as a structure and has no more, which worlds may still hold."""
    was_node: bool = False
    """Whether it is now only an entity, and worlds may still hold it as a node."""
    is_animated: bool = False

    @property
    def part_suffixes(self) -> tuple[str, ...]:
        """Return the ending of each part's name, former parts included."""
        return self.former_parts

    @property
    def holds_node_name(self) -> bool:
        return self.has_node or self.was_node

    @property
    def item(self) -> str:
        """Return the item that players place it with."""
        if self.has_node:
            return self.name
        return self.spawner

    @property
    def spawner(self) -> str:
        return f"{self.name}_item"

    def item_names(self) -> list[str]:
        """Return every node and item that is registered for it."""
        names = [f"{self.name}_{suffix}" for suffix in self.part_suffixes]
        if self.holds_node_name:
            names.append(self.name)
        if self.has_entity:
            names.append(self.spawner)
        return names

    def about(self) -> dict[str, Literal]:
        """Return what the generated library is told besides the model's fields."""
        return {"description": self.description, "icon": self.icon, "is_animated": self.is_animated}

    def configured(self, settings: ModelSettings, parts: Sequence[str]) -> Self:
        """Return the registration with those of a model's settings that its kind has a use for."""
        return self

    def table(self, fields: "DefinitionFields") -> Literal:
        """Return the table that its generated file holds."""
        return fields.node()


@dataclass(frozen=True, kw_only=True)
class Node(Registration):
    kind = "node"
    draws_own_icon: ClassVar[bool] = True

    on_wall: bool = False

    def about(self) -> dict[str, Literal]:
        return super().about() | {"on_wall": self.on_wall}

    def configured(self, settings: ModelSettings, parts: Sequence[str]) -> Self:
        return replace(self, on_wall=settings.placement is Placement.WALL)


@dataclass(frozen=True, kw_only=True)
class Entity(Registration):
    kind = "entity"
    has_node = False
    has_entity = True

    on_wall: bool = False
    """Whether it hangs where it is placed, and so does not fall."""

    def about(self) -> dict[str, Literal]:
        return super().about() | {"on_wall": self.on_wall}

    def configured(self, settings: ModelSettings, parts: Sequence[str]) -> Self:
        return replace(self, on_wall=settings.placement is Placement.WALL)

    def table(self, fields: "DefinitionFields") -> Literal:
        return fields.entity()


@dataclass(frozen=True, kw_only=True)
class NodeAndEntity(Node):
    kind = "both"
    has_entity = True
    draws_own_icon = False

    def table(self, fields: "DefinitionFields") -> Literal:
        return {"node": fields.node(), "entity": fields.entity()}


@dataclass(frozen=True, kw_only=True)
class Structure(Registration):
    kind = "structure"
    has_parts = True

    parts: tuple[str, ...] = ()
    is_fixed: bool = False

    @property
    def part_suffixes(self) -> tuple[str, ...]:
        return self.parts + self.former_parts

    def about(self) -> dict[str, Literal]:
        return super().about() | {"is_fixed": self.is_fixed}

    def configured(self, settings: ModelSettings, parts: Sequence[str]) -> Self:
        return replace(self, parts=tuple(parts), is_fixed=settings.placement is Placement.FIXED)


KINDS: dict[str, type[Registration]] = {
    each.kind: each for each in (Node, Entity, NodeAndEntity, Structure)
}


def kind_of(target: Target) -> type[Registration]:
    """Return what is registered for a target. The target itself only sets a file's scale."""
    return KINDS[target.lower()]


def suffix_of(offset: Cell) -> str:
    """Return the ending of a part's name. It follows from the part's place alone."""
    return "_".join(map(str, offset)).replace("-", "m")


def offset_of(suffix: str) -> list[int]:
    return [int(number) for number in suffix.replace("m", "-").split("_")]
