"""The Luanti tab of the 3D view's sidebar."""
