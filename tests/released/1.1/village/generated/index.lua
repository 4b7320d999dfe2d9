-- Written by Luanti OBJ at each export. Put your own code in init.lua.
return function(change)
	local folder = core.get_modpath(core.get_current_modname()) .. "/generated/"
	local register = dofile(folder .. "lib/register.lua")(change or function() end)
	local register_structure = dofile(folder .. "lib/structure.lua")
	register.entity("village:boat", dofile(folder .. "village_boat.lua"), {description = "Boat", icon = "village_boat_icon.png"})
	register.node("village:chair", dofile(folder .. "village_chair.lua"), {description = "Reading \"chair\"", icon = "village_chair_icon.png"})
	register.node("village:chair_oak", dofile(folder .. "village_chair_oak.lua"), {description = "Reading \"chair\" (Oak)", icon = "village_chair_oak_icon.png"})
	register_structure(register, "village:fence", dofile(folder .. "village_fence.lua"), {description = "Fence", icon = "village_fence_icon.png"})
	register.node("village:wall_lamp", dofile(folder .. "village_wall_lamp.lua"), {description = "Wall Lamp", on_wall = true})
end
