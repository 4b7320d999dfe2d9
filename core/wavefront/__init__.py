"""General OBJ: objects, groups, smoothing, loose geometry, vertex colours and materials."""
