"""Writing a model as OBJ, in a dialect."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ...findings import Findings
from ...model import Model
from ...options import Output
from ..mesh_output import Encoded, Extras
from .dialects import RULES
from .wavefront.mtl_and_image_output import plan_libraries


def write(model: Model, path: Path, output: Output, extras: Extras, findings: Findings) -> Encoded:
    """Return the text of a model whose faces are cut, and that of its material library."""
    rules = RULES[output.dialect]
    if not rules.has_objects:
        model = replace(model, colors=None, edges=model.edges[:0], points=model.points[:0])
    model = rules.arrange(model, output, findings)
    files: dict[Path, Iterable[bytes]] = {}
    libraries = extras.libraries
    if rules.has_library and libraries is None:
        libraries, new = plan_libraries(model.slots, path, findings)
        files = {library: [content] for library, content in new.items()}
    opening = rules.spell_comments(extras.comments).encode()
    files[path] = chain([opening], rules.lines(model, output, libraries or []))
    return Encoded(model, files)
