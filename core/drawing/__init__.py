"""Pictures of models, drawn with numpy: for icons, and for previews."""
