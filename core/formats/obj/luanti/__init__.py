"""The dialect of Luanti's own loader."""
