minetest.register_node("quarry:slab", {
	drawtype = "mesh",
	mesh = "quarry_slab.obj",
	visual_scale = 0.5,
	tiles = {"quarry_stone.png^[multiply:#ff8040", "quarry_stone.png^[transformFX"},
})
