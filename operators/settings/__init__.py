"""What the add-on stores: in .blend files, in exporters and in the preferences."""
