"""The sizes past which input is refused. The game's own limits are in `engine/limits.py`."""

MAX_FILE_BYTES = 1 << 30
MAX_LINE_BYTES = 16 << 20
MAX_OBJECTS = 10_000
MAX_MATERIALS = 10_000
MAX_GROUPS = 10_000
MAX_FACE_CORNERS = 100_000
MAX_DEGREE = 20
MAX_SURFACE_FACES = 1_000_000
MAX_FRAMES = 10_000
MAX_MTL_BYTES = 16 << 20
MAX_LEDGER_BYTES = 64 << 20
MAX_LUA_BYTES = 4 << 20
MAX_LUA_DEPTH = 200  # Lua's own compilers stop here too
MAX_PRECISION = 9

# For running mods: each mod's processor time, and then all of them together.
MAX_MOD_SECONDS = 2
MAX_RUN_SECONDS = 40
MAX_MOD_MEMORY = 512 << 20
MAX_MOD_FILE_BYTES = 16 << 20

# For one texture expression.
MAX_EXPRESSION_LENGTH = 1 << 18
MAX_EXPRESSION_DEPTH = 40
MAX_EXPRESSION_PIXELS = 1 << 26

# For one model that moves. A pose is one joint in one frame.
MAX_JOINTS = 1000
MAX_ANIMATION_FRAMES = 20_000
MAX_POSES = 2_000_000
MAX_JOINT_REACH = 1_000_000  # of its place and its scale; far past this, a bone has no length
MAX_BINARY_BYTES = 64 << 20
MAX_BINARY_PARTS = 100_000  # B3D's chunks, brushes and textures, or the uses of glTF's accessors

# A world holds at most 32,767 kinds of node, and each part is one.
MAX_STRUCTURE_PARTS = 2000
MAX_STRUCTURE_REACH = 48
MAX_MOD_NODES = 16_000  # which leaves half to the game and to other mods
