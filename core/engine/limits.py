"""The game's limits. They hold from 5.6.1 to 5.18; docs/engine.md says what happens past them."""

import re

MAX_NODE_SLOTS = 6
MAX_SLOT_VERTICES = 65_535
MAX_MEDIA_BYTES = 16_700_000
MAX_WORD_BYTES = 511
MAX_TEXTURE_SIDE = 8192
"""This is not the game's own limit, but what the graphics cards that run it reliably support."""
MAX_LIGHT = 14
MEDIA_NAME = re.compile(r"[a-zA-Z0-9_.-]+")

# In nodes, from the centre.
NODE_REACH = 1.5
NODE_BOX_REACH = 1.5
"""The reference advises 1.45, but the door and the bed of the game's own authors reach this."""
ENTITY_BOX_REACH = 5.0

MISSING_UV = (0.0, 1.0)
"""The UV, in a file's space, that the game gives a corner without one: the top-left texel."""
