"""What every format's writer is given besides the model, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import Model


@dataclass(frozen=True, kw_only=True)
class Extras:
    comments: str = ""
    """The comments to open the file with, which is where its author and licence stand."""
    libraries: Sequence[str] | None = None
    """The material libraries to name. Without any, a dialect that has them writes its own."""


@dataclass(frozen=True, eq=False)
class Encoded:
    model: Model
    """The model as it will read back, with its slots in the file's order."""
    files: Mapping[Path, Iterable[bytes]]
    """The mesh and its libraries. Text that no check needs is produced as it is written."""
