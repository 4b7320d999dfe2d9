"""Luanti OBJ: a Blender extension, and in `core` a library that needs no Blender."""


def register() -> None:
    # Imported here, so that the package also imports where there is no bpy.
    from . import operators

    operators.register()


def unregister() -> None:
    from . import operators

    operators.unregister()
