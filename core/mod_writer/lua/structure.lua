-- Written by Luanti OBJ. A structure is a node for each of its parts, and an item that places all.
-- Each part's metadata says where it was built, among how many, and from which version's layout.
local function turned(offset, facedir)
	local x, z = offset[1], offset[3]
	for _ = 1, facedir % 4 do x, z = z, -x end
	return vector.new(x, offset[2], z)
end

local function name_of(player) return player and player:get_player_name() or "" end

local function is_forbidden(places, player)
	for _, place in ipairs(places) do
		if core.is_protected(place.pos, name_of(player)) then
			core.record_protection_violation(place.pos, name_of(player))
			return true
		end
	end
end

local function is_free(node) return (core.registered_nodes[node.name] or {}).buildable_to end

-- The places about an origin where the parts stand already, and those where they have room.
local function survey(parts, origin, facedir)
	local standing, free = {}, {}
	for _, part in ipairs(parts) do
		local pos = vector.add(origin, turned(part.offset, facedir))
		core.load_area(pos)
		local node = core.get_node(pos)
		local place = {pos = pos, part = part, node = node}
		if node.name == part.name and node.param2 == facedir then
			standing[#standing + 1] = place
		elseif is_free(node) then
			free[#free + 1] = place
		end
	end
	return standing, free
end

-- Sets the parts that have room. With room for none, the structure becomes its item.
local function build(parts, origin, facedir)
	local standing, free = survey(parts, origin, facedir)
	for _, place in ipairs(free) do
		core.set_node(place.pos, {name = place.part.name, param2 = facedir})
		standing[#standing + 1] = place
	end
	for _, place in ipairs(standing) do
		local meta = core.get_meta(place.pos)
		meta:set_string("origin", core.pos_to_string(origin))
		meta:set_string("layout", parts.layout)
		meta:set_int("parts", #standing)
		meta:mark_as_private({"origin", "layout", "parts"})
	end
	return free, #standing == 0 and core.add_item(origin, parts.name)
end

-- The parts that stand together with a given one. If a machine has split a structure, all but the
-- greater half are strays, which never grow into a second structure or drop a second item.
local function together(parts, part, pos, facedir)
	local origin = vector.subtract(pos, turned(part.offset, facedir))
	local standing, meta = survey(parts, origin, facedir), core.get_meta(pos)
	local built_with = meta:contains("parts") and meta:get_int("parts") or #parts
	local has_stayed = meta:get_string("origin") == core.pos_to_string(origin)
	return standing, origin, 2 * #standing + (has_stayed and 1 or 0) <= built_with
end

local function register_part(register, parts, part, about)
	local def = part.node
	def.drop, def.groups = parts.name, {not_in_creative_inventory = 1, unmovable_by_piston = 1}
	function def.can_dig(pos, digger)
		return not is_forbidden(together(parts, part, pos, core.get_node(pos).param2), digger)
	end
	function def.on_dig(pos, node, digger)
		local standing, _, are_strays = together(parts, part, pos, node.param2)
		if not are_strays then return core.node_dig(pos, node, digger) end
		if is_forbidden(standing, digger) then return false end
		for _, place in ipairs(standing) do core.remove_node(place.pos) end
		return true
	end
	function def.after_dig_node(pos, node)
		for _, place in ipairs((together(parts, part, pos, node.param2))) do core.remove_node(place.pos) end
	end
	function def.on_blast() end -- or each part would drop a whole structure
	def.on_rotate = false -- a screwdriver would turn one part out of the whole
	register.node(part.name, def, {description = about.description})
end

local function register_item(register, parts, about)
	local item = {drawtype = "airlike", paramtype2 = "facedir", node_placement_prediction = ""}
	item.wield_image = about.icon
	function item.on_place(itemstack, placer, pointed)
		local under = core.get_node(pointed.under)
		local on_click = (core.registered_nodes[under.name] or {}).on_rightclick
		if on_click and placer and not placer:get_player_control().sneak then
			return on_click(pointed.under, under, placer, itemstack, pointed) or itemstack
		end
		local origin = under.name ~= "air" and is_free(under) and pointed.under or pointed.above
		local from = not about.is_fixed and placer and placer:get_pos()
		local facedir = from and core.dir_to_facedir(vector.subtract(origin, from)) or 0
		local _, free = survey(parts, origin, facedir)
		if #free < #parts or is_forbidden(free, placer) then
			core.chat_send_player(name_of(placer), "There is no room for that here.")
			return itemstack
		end
		build(parts, origin, facedir)
		if not core.is_creative_enabled(name_of(placer)) then itemstack:take_item() end
		return itemstack, origin
	end

	-- `core.set_node` builds as far as there is room, turned by its param2.
	local built, dropped = {}, nil
	function item.on_construct(pos)
		local facedir = core.get_node(pos).param2 % 4
		core.remove_node(pos)
		built, dropped = build(parts, pos, facedir)
	end
	-- `core.item_place_node` goes on to call this. It places all or nothing, and then keeps the item.
	function item.after_place_node(_, placer)
		if #built == #parts and not is_forbidden(built, placer) then return false end
		for _, place in ipairs(built) do core.set_node(place.pos, place.node) end
		if dropped then dropped:remove() end
		return true
	end
	register.node(parts.name, item, about)
end

return function(register, name, parts, about)
	if rawget(core.registered_items, name) then return end -- your own code has registered it
	local names, suffixes, part_named = {name}, {}, {}
	for i, part in ipairs(parts) do
		suffixes[i] = table.concat(part.offset, "_"):gsub("-", "m")
		part.name = name .. "_" .. suffixes[i]
		names[i + 1], part_named[part.name] = part.name, part
	end
	parts.name, parts.layout = name, core.sha1(table.concat(suffixes, " ")):sub(1, 8)
	for _, part in ipairs(parts) do register_part(register, parts, part, about) end
	register_item(register, parts, about)

	-- What was placed before the model was changed becomes the present version.
	register.rebuild[name] = function(origin, facedir)
		if register.clear[name] then register.clear[name](origin, facedir) end
		build(parts, origin, facedir)
	end
	core.register_lbm({name = name .. "_rebuild", nodenames = names, run_at_every_load = true,
		action = function(pos)
			local node, layout = core.get_node(pos), core.get_meta(pos):get_string("layout")
			if node.name == name then -- it was a single node
				core.remove_node(pos)
				register.rebuild[name](pos, node.param2 % 4)
			elseif part_named[node.name] and layout ~= parts.layout then
				local _, origin, are_strays = together(parts, part_named[node.name], pos, node.param2)
				local built_at = core.get_meta(pos):get_string("origin")
				if layout == "" or built_at == core.pos_to_string(origin) or not are_strays then
					register.rebuild[name](origin, node.param2)
				end
			end
		end})

	core.register_on_mods_loaded(function()
		if core.global_exists("mesecon") and mesecon.register_mvps_stopper then
			for _, part in ipairs(parts) do mesecon.register_mvps_stopper(part.name) end
		end
	end)
end
