"""Writing mods: their textures, their Lua, and the ledger of what was written."""
