"""Build the extension, install it into a headless Blender, and export a chair as a mod."""

import extension

BUILD = extension.ROOT / "build"


def main() -> None:
    archive = extension.build(BUILD)
    bpy = extension.start_blender(archive)
    import scenes  # needs the bpy that has just been started

    scenes.chair()
    model = BUILD / "study" / "models" / "study_chair.obj"
    bpy.ops.export_scene.luanti_obj(
        filepath=str(model), origin="FLOOR", write_mod=True, boxes="FIT"
    )
    print(f"\nThe extension: {archive}\nThe mod, which registers study:chair: {BUILD / 'study'}")


if __name__ == "__main__":
    main()
