"""General OBJ, with objects, material libraries and curves."""
