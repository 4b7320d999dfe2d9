"""Running a mod's Lua, confined, against a stand-in for the engine."""
