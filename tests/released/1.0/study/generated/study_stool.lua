-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	node = {
		drawtype = "mesh",
		mesh = "study_stool.obj",
		tiles = {"study_stool_wood.png", "study_stool_cushion.png"},
		use_texture_alpha = "opaque",
		paramtype = "light",
		paramtype2 = "facedir",
		visual_scale = 0.1,
		collision_box = {type = "fixed", fixed = {{-0.4, -0.5, -0.4, 0.4, 0, 0.4}}},
		selection_box = {type = "fixed", fixed = {{-0.4, -0.5, -0.4, 0.4, 0, 0.4}}},
	},
	entity = {
		visual = "mesh",
		mesh = "study_stool.obj",
		textures = {"study_stool_wood.png", "study_stool_cushion.png"},
		use_texture_alpha = false,
		backface_culling = false,
		collisionbox = {-0.4, -0.5, -0.4, 0.4, 0, 0.4},
		selectionbox = {-0.4, -0.5, -0.4, 0.4, 0, 0.4},
	},
}
