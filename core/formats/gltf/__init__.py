"""The glTF 2.0 format, as the game loads it from 5.10 on."""
