"""The Luanti dialect: what the game's loader does, and what follows for reading and writing."""
