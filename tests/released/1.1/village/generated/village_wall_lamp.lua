-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	drawtype = "mesh",
	mesh = "village_wall_lamp.obj",
	tiles = {"village_glow.png"},
	use_texture_alpha = "opaque",
	paramtype = "light",
	paramtype2 = "facedir",
	walkable = false,
	light_source = 9,
	collision_box = {type = "fixed", fixed = {{-0.125, -0.125, 0.25, 0.125, 0.25, 0.5}}},
	selection_box = {type = "fixed", fixed = {{-0.25, -0.25, 0.125, 0.25, 0.375, 0.5}}},
}
