-- Spawns an entity in an empty world, to learn the looks that it gives itself.
local host = ...
local core, json, vector = core, host.json, vector
local next, rawget, rawset, select, setmetatable = next, rawget, rawset, select, setmetatable
local tonumber, type, unpack, seed = tonumber, type, unpack, math.randomseed
local concat, copy, floor, real_random = table.concat, table.copy, math.floor, math.random
local function nothing() end
local function constant(value) return function() return value end end

local PROPERTIES = {
	"visual", "mesh", "textures", "visual_size", "use_texture_alpha", "backface_culling", "glow",
	"collisionbox", "selectionbox", "spritediv", "initial_sprite_basepos",
}
local MAX_LOOKS, MAX_SPAWNS, MAX_DRAWS, MAX_CHOICES, MAX_DELAYED = 48, 200, 24, 64, 8
local MAX_LIST = 16

---- Chance: while an entity spawns, each draw has the outcome that is being tried

local spawn

-- A short range is mostly a list, whose first item is the usual one. A long range is mostly the
-- odds of something rare, which lies at one of its ends.
local function usual_outcome(count) return count <= MAX_LIST and 0 or floor(count / 2) end

function math.random(...)
	-- A loop may draw until it gets another number.
	if not spawn or #spawn.counts >= MAX_DRAWS then return real_random(...) end
	local low, high = ...
	if not low then return 0.5 end
	if not high then low, high = 1, low end
	low, high = floor(low), floor(high)
	if high < low then return real_random(...) end
	local draw, count = #spawn.counts + 1, high - low + 1
	spawn.counts[draw] = count
	return low + (spawn.outcomes[draw] or usual_outcome(count)) % count
end

function core.after(delay, action, ...)
	if spawn and (tonumber(delay) or 0) <= 1 then
		local arguments, count = {...}, select("#", ...)
		spawn.delayed[#spawn.delayed + 1] = function() action(unpack(arguments, 1, count)) end
	end
	return {cancel = nothing}
end

---- The object

local function initial_properties(definition)
	local properties = {
		visual = "sprite", mesh = "", textures = {}, visual_size = {x = 1, y = 1, z = 1}, hp_max = 10,
		collisionbox = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}, breath_max = 0, eye_height = 1.625,
		stepheight = 0, nametag = "", infotext = "", glow = 0, is_visible = true, pointable = true,
	}
	local initial = type(definition.initial_properties) == "table" and definition.initial_properties or {}
	for _, key in next, PROPERTIES do properties[key] = definition[key] or properties[key] end
	for key, value in next, initial do properties[key] = value end
	if type(properties.textures) ~= "table" then properties.textures = {} end
	properties.selectionbox = properties.selectionbox or properties.collisionbox
	return properties
end

-- What a mod does with the object goes into `look`.
local function new_object(entity, definition, look)
	local properties, modifier, is_removed = initial_properties(definition), "", false
	local object = {
		get_luaentity = constant(entity), is_player = constant(false), get_player_name = constant(""),
		get_yaw = constant(0), get_hp = constant(10), get_guid = constant("@1"),
		get_velocity = vector.zero, get_acceleration = vector.zero, get_rotation = vector.zero,
	}
	function object:remove() is_removed = true end
	function object:is_valid() return not is_removed end
	function object:get_pos() return not is_removed and vector.zero() or nil end
	function object:get_children() return {} end
	function object:get_armor_groups() return {fleshy = 100} end
	function object:get_bone_position() return vector.zero(), vector.zero() end
	function object:get_animation() return {x = 1, y = 1}, 15, 0, true end
	function object:get_properties() return copy(properties) end
	function object:get_texture_mod() return modifier end

	function object:set_texture_mod(text)
		if is_removed or type(text) ~= "string" then return end
		modifier, look.modifier = text, text
	end

	function object:set_animation(range, speed, _, loop)
		if not is_removed then look.playing = json({range = range, speed = speed, loop = loop}) end
	end

	function object:set_properties(changes)
		if is_removed or type(changes) ~= "table" then return end
		changes = copy(changes)
		for key, value in next, changes do properties[key] = value end
		for _, key in next, PROPERTIES do
			if changes[key] ~= nil then look[key] = changes[key] end
		end
	end

	object.getpos, object.getyaw, object.getvelocity = object.get_pos, object.get_yaw, object.get_velocity
	object.settexturemod = object.set_texture_mod
	return setmetatable(object, {__index = constant(nothing)}), properties
end

---- Spawning

-- Returns the look that these outcomes give, and how many outcomes each draw had.
local function spawn_with(definition, outcomes)
	local entity, look = setmetatable({}, definition), {}
	local object, properties = new_object(entity, definition, look)
	rawset(entity, "object", object)
	spawn = {outcomes = outcomes, counts = {}, delayed = {}}
	host.quietly(definition.on_activate or nothing, entity, "", 0)
	for index = 1, MAX_DELAYED do host.quietly(spawn.delayed[index] or nothing) end
	if type(properties.textures) ~= "table" or properties.textures[1] == nil then
		host.quietly(definition.on_step or nothing, entity, 0.05, {collisions = {}})
	end
	look.animations = rawget(entity, "animations") or rawget(entity, "animation")
	return look, spawn.counts
end

local function text_of(look)
	local fields = {}
	for _, key in next, PROPERTIES do
		if look[key] ~= nil then fields[#fields + 1] = '"' .. key .. '":' .. json(look[key]) end
	end
	if look.modifier then fields[#fields + 1] = '"modifier":' .. json(look.modifier) end
	if look.animations then fields[#fields + 1] = '"animations":' .. json(look.animations) end
	if look.playing then fields[#fields + 1] = '"playing":' .. look.playing end
	return "{" .. concat(fields, ",") .. "}"
end

-- Changes one draw at a time, and goes on to later draws from each look that is new.
local function find_looks(definition, texts)
	local seen, found, spawns = {}, {}, 0
	local function try(outcomes, next_draw)
		if spawns >= MAX_SPAWNS or #texts >= MAX_LOOKS then return end
		spawns = spawns + 1
		local look, counts = spawn_with(definition, outcomes)
		local key = json({look.mesh, look.textures, look.modifier, look.visual_size})
		if not seen[key] then
			seen[key], texts[#texts + 1] = true, text_of(look)
			found[#found + 1] = {outcomes = outcomes, counts = counts, next_draw = next_draw, key = key}
		end
		return key
	end

	local function vary(from, draw)
		local count, is_varied = from.counts[draw], false
		local function try_outcome(outcome)
			if outcome == usual_outcome(count) then return end
			local outcomes = copy(from.outcomes)
			outcomes[draw] = outcome
			is_varied = try(outcomes, draw + 1) ~= from.key or is_varied
		end
		try_outcome(0)
		if count > 2 then try_outcome(1) end
		-- Most draws are of health or heading, so the rest are tried only if they may be a list's.
		if count <= MAX_LIST or (is_varied and count <= MAX_CHOICES) then
			for outcome = 2, count - 2 do try_outcome(outcome) end
		end
		try_outcome(count - 1)
	end

	try({}, 1)
	local index = 1
	while found[index] do
		for draw = found[index].next_draw, #found[index].counts do vary(found[index], draw) end
		index = index + 1
	end
end

-- Returns a JSON list of what the entity changes in its properties, for each way that it may spawn.
function host.looks_of(definition)
	local texts = {}
	seed(1)
	host.briefly(find_looks, definition, texts)
	spawn = nil
	return "[" .. concat(texts, ",") .. "]"
end
