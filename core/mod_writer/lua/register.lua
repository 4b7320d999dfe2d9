-- Written by Luanti OBJ. It turns the tables in this folder's parent into nodes and entities.
-- `change(name, definition)` is called for each, just before it is registered.
return function(change)
	-- `rebuild` and `clear` hold a function for each model that has, or had, parts.
	local register = {rebuild = {}, clear = {}}

	function register.node(name, def, about)
		if rawget(core.registered_items, name) then return end -- your own code has registered it
		def.description = about.description
		def.inventory_image = about.icon
		def.is_ground_content = false
		-- Minetest Game digs by the first group; the MineClone games by the second, and hardness.
		def.groups = def.groups or {}
		def.groups.oddly_breakable_by_hand, def.groups.handy = about.is_building and 1 or 3, 1
		def._mcl_hardness = about.is_building and 3 or 0.5
		if about.on_wall then
			-- Its back goes against the wall that the player points at.
			function def.on_place(itemstack, placer, pointed)
				local to_wall = vector.subtract(pointed.under, pointed.above)
				local facedir = to_wall.y == 0 and core.dir_to_facedir(to_wall) or nil
				return core.item_place(itemstack, placer, pointed, facedir)
			end
		end
		change(name, def)
		core.register_node(name, def)
	end

	function register.entity(name, properties, about)
		if core.registered_entities[name] then return end
		properties.physical = properties.physical ~= false
		local def = {initial_properties = properties}
		change(name, def)
		core.register_entity(name, def)

		if rawget(core.registered_items, name .. "_item") then return end
		local item = {description = about.description, inventory_image = about.icon}
		function item.on_place(itemstack, placer, pointed)
			local under = pointed.under and core.get_node(pointed.under)
			local on_click = under and (core.registered_nodes[under.name] or {}).on_rightclick
			if on_click and placer and not placer:get_player_control().sneak then
				return on_click(pointed.under, under, placer, itemstack, pointed) or itemstack
			end
			local player = placer and placer:get_player_name() or ""
			if pointed.type ~= "node" or core.is_protected(pointed.above, player) then
				return itemstack
			end
			local standing = vector.offset(pointed.above, 0, -0.5 - properties.collisionbox[2], 0)
			local object = core.add_entity(standing, name)
			if object and placer then object:set_yaw(placer:get_look_horizontal() or 0) end
			if object and not core.is_creative_enabled(player) then itemstack:take_item() end
			return itemstack
		end
		change(name .. "_item", item)
		core.register_craftitem(name .. "_item", item)
	end

	function register.both(name, model, about)
		register.node(name, model.node, about)
		register.entity(name, model.entity, about)
	end

	return register
end
