-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	drawtype = "mesh",
	mesh = "study_chair.obj",
	tiles = {"study_chair_wood.png", "study_chair_cushion.png", "study_chair_paint.png"},
	use_texture_alpha = "opaque",
	paramtype = "light",
	paramtype2 = "facedir",
	collision_box = {
		type = "fixed",
		fixed = {
			{-0.4375, -0.5, 0.25, 0.4375, 0.625, 0.375},
			{-0.375, -0.125, -0.375, 0.375, 0, 0.25},
			{-0.375, -0.5, -0.375, 0.375, -0.125, -0.25},
			{-0.4375, 0.125, -0.375, 0.4375, 0.1875, 0.25},
		},
	},
	selection_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}}},
}
