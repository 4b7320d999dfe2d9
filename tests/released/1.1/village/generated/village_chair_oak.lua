-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	drawtype = "mesh",
	mesh = "village_chair.obj",
	tiles = {"village_oak.png", "village_mast.png", "village_cushion.png"},
	use_texture_alpha = "opaque",
	paramtype = "light",
	paramtype2 = "facedir",
	collision_box = {type = "fixed", fixed = {{-0.4375, -0.5, -0.375, 0.4375, 0.625, 0.375}}},
	selection_box = {type = "fixed", fixed = {{-0.4375, -0.5, -0.375, 0.4375, 0.625, 0.375}}},
}
