"""Recognising the init.lua of release 1.0, which registered one model and had no index."""

import re

from ..text import decode
from .registrations import KINDS, Registration

_LOADS = re.compile(
    r'local model = dofile\(core\.get_modpath\(core\.get_current_modname\(\)\) \.\. "/'
    r'(generated/[\w.-]+\.lua)"\)\n(.*"([a-z0-9_]+:([a-z0-9_]+))".*)',
    re.DOTALL | re.ASCII,
)
_NODE = """{table}.description = "{description}"
{table}.groups = {{oddly_breakable_by_hand = 3}}
core.register_node("{name}", {table})
"""
_ENTITY = """{table}.physical = true
core.register_entity("{name}", {{initial_properties = {table}}})
"""
_TABLES = {
    "node": [(_NODE, "model")],
    "entity": [(_ENTITY, "model")],
    "both": [(_NODE, "model.node"), (_ENTITY, "model.entity")],
}


def registered_by_untouched_init(init: bytes) -> Registration | None:
    """Return what an init.lua registers, if it is still exactly as release 1.0 wrote it."""
    if not (found := _LOADS.fullmatch(decode(init).replace("\r", ""))):
        return None
    file, statements, name, item = found.groups()
    description = item.replace("_", " ").title()
    for kind, tables in _TABLES.items():
        written = (
            form.format(table=table, name=name, description=description) for form, table in tables
        )
        if statements == "".join(written):
            return KINDS[kind](name=name, file=file, description=description)
    return None
