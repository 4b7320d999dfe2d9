-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	{
		offset = {2, 0, 0},
		node = {
			drawtype = "mesh",
			mesh = "village_fence.obj",
			tiles = {"village_planks.png"},
			use_texture_alpha = "opaque",
			paramtype = "light",
			paramtype2 = "facedir",
			collision_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
			selection_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
		},
	},
	{
		offset = {1, 0, 0},
		node = {
			drawtype = "mesh",
			mesh = "village_fence_1_0_0.obj",
			tiles = {"village_planks.png"},
			use_texture_alpha = "opaque",
			paramtype = "light",
			paramtype2 = "facedir",
			collision_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
			selection_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
		},
	},
	{
		offset = {0, 0, 0},
		node = {
			drawtype = "mesh",
			mesh = "village_fence_0_0_0.obj",
			tiles = {"village_planks.png"},
			use_texture_alpha = "opaque",
			paramtype = "light",
			paramtype2 = "facedir",
			collision_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
			selection_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
		},
	},
	{
		offset = {-1, 0, 0},
		node = {
			drawtype = "mesh",
			mesh = "village_fence_m1_0_0.obj",
			tiles = {"village_planks.png"},
			use_texture_alpha = "opaque",
			paramtype = "light",
			paramtype2 = "facedir",
			collision_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
			selection_box = {type = "fixed", fixed = {{-0.5, -0.5, -0.125, 0.5, 0.25, 0.125}}},
		},
	},
}
