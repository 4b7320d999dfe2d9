"""The mesh formats, each with its reader and its writer."""
