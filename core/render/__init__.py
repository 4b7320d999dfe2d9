"""Drawing a model without Blender, for icons, previews and checks."""
