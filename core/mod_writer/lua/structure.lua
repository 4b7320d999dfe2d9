-- Written by Luanti OBJ. A structure is a node for each of its parts, and an item that places all.
local function turned(offset, facedir)
	local x, z = offset[1], offset[3]
	for _ = 1, facedir % 4 do x, z = z, -x end
	return vector.new(x, offset[2], z)
end

local function name_of(player) return player and player:get_player_name() or "" end

local function is_forbidden(pos, player)
	if not core.is_protected(pos, name_of(player)) then return false end
	core.record_protection_violation(pos, name_of(player))
	return true
end

local function is_free(pos)
	local node = core.get_node_or_nil(pos)
	local def = node and core.registered_nodes[node.name]
	return def and def.buildable_to
end

local function build(parts, origin, facedir, player)
	for _, part in ipairs(parts) do
		local pos = vector.add(origin, turned(part.offset, facedir))
		core.load_area(pos)
		if not is_free(pos) or is_forbidden(pos, player) then return false end
	end
	for _, part in ipairs(parts) do
		core.set_node(vector.add(origin, turned(part.offset, facedir)), {name = part.name, param2 = facedir})
	end
	return true
end

-- The places of the parts that still stand around a given one.
local function standing(parts, given, pos, facedir)
	local origin, found = vector.subtract(pos, turned(given.offset, facedir)), {}
	for _, part in ipairs(parts) do
		local place = vector.add(origin, turned(part.offset, facedir))
		core.load_area(place)
		local node = core.get_node(place)
		if node.name == part.name and node.param2 == facedir then found[#found + 1] = place end
	end
	return found
end

return function(register, name, parts, about)
	for _, part in ipairs(parts) do
		part.name = name .. "_" .. table.concat(part.offset, "_"):gsub("-", "m")
		local def = part.node
		def.drop, def.groups = name, {not_in_creative_inventory = 1}
		function def.can_dig(pos, digger)
			for _, place in ipairs(standing(parts, part, pos, core.get_node(pos).param2)) do
				if is_forbidden(place, digger) then return false end
			end
			return true
		end
		function def.after_dig_node(pos, node)
			for _, place in ipairs(standing(parts, part, pos, node.param2)) do core.remove_node(place) end
		end
		function def.on_blast() end -- or each part would drop a whole structure
		def.on_rotate = false -- a screwdriver would turn one part out of the whole
		register.node(part.name, def, {description = about.description})
	end

	local item = {drawtype = "airlike", paramtype2 = "facedir", node_placement_prediction = ""}
	item.wield_image = about.icon
	function item.on_place(itemstack, placer, pointed)
		local under = core.get_node(pointed.under)
		local on_click = (core.registered_nodes[under.name] or {}).on_rightclick
		if on_click and placer and not placer:get_player_control().sneak then
			return on_click(pointed.under, under, placer, itemstack, pointed) or itemstack
		end
		local origin = under.name ~= "air" and is_free(pointed.under) and pointed.under or pointed.above
		local from = not about.is_fixed and placer and placer:get_pos()
		local facedir = from and core.dir_to_facedir(vector.subtract(origin, from)) or 0
		if not build(parts, origin, facedir, placer) then
			core.chat_send_player(name_of(placer), "There is no room for that here.")
		elseif not core.is_creative_enabled(name_of(placer)) then
			itemstack:take_item()
		end
		return itemstack
	end
	-- For `core.set_node`, whose param2 then turns it.
	function item.on_construct(pos)
		local facedir = core.get_node(pos).param2 % 4
		core.remove_node(pos)
		build(parts, pos, facedir)
	end
	register.node(name, item, about)
end
