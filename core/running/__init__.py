"""Running mods' Lua, confined in a child process, to learn what they register."""
