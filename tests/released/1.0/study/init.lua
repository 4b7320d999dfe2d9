local model = dofile(core.get_modpath(core.get_current_modname()) .. "/generated/study_chair.lua")
model.description = "Chair"
model.groups = {oddly_breakable_by_hand = 3}
core.register_node("study:chair", model)
