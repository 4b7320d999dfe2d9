"""Reading mods: where they are, what they register, and how their tiles look."""
