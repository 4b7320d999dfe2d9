"""A whole scene as one mod."""
