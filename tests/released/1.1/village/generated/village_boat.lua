-- Written by Luanti OBJ at each export. Put your own code in init.lua:
-- once this file is changed, exports leave it alone.
return {
	visual = "mesh",
	mesh = "village_boat.obj",
	textures = {"village_planks.png", "village_mast.png", "village_canvas.png"},
	use_texture_alpha = false,
	backface_culling = false,
	collisionbox = {-0.5, -0.5, -1, 0.5, 1.25, 1},
	selectionbox = {-0.5, -0.5, -1, 0.5, 1.25, 1},
}
