-- Recognises by their shape the tables that describe a creature, whichever library they are for.
local host = ...
local UNKNOWN, get_upvalue, globals = host.UNKNOWN, host.get_upvalue, _G
local getmetatable, next, rawget, select, type = getmetatable, next, rawget, select, type
local find, lower, match, sort = string.find, string.lower, string.match, table.sort

local MAX_PARENTS, MAX_SEARCH_DEPTH, MAX_SEARCHED_KEYS = 8, 3, 200
local MAX_UPVALUES = 60
local MODEL_SUFFIXES = {obj = true, b3d = true, x = true, gltf = true, glb = true}

local function is_model_name(value)
	return type(value) == "string" and MODEL_SUFFIXES[match(value, "%.(%w+)$") or ""]
end

local function holds_ranges(value)
	if type(value) ~= "table" then return false end
	local count = 0
	for key, item in next, value do
		if type(item) == "table" and type(rawget(item, "range")) == "table" then return true end
		if type(key) == "string" and find(key, "._start$") and type(item) == "number" then return true end
		count = count + 1
		if count > MAX_SEARCHED_KEYS then break end
	end
	return false
end

local function is_about_looks(key, value)
	if type(key) ~= "string" or type(value) == "function" or find(key, "^__") then return false end
	key = lower(key)
	return find(key, "anim") or find(key, "texture") or find(key, "skins$") or find(key, "mesh")
		or holds_ranges(value)
end

-- Returns the names of the fields that may hold skins or frame ranges, inherited ones too.
function host.fields_about_looks(definition)
	local names, is_listed = {}, {}
	local function add_from(source)
		for key, value in next, source do
			if not is_listed[key] and is_about_looks(key, value) then
				names[#names + 1], is_listed[key] = key, true
			end
		end
	end
	if type(rawget(definition, "initial_properties")) == "table" then add_from(definition.initial_properties) end
	for _ = 1, MAX_PARENTS do
		add_from(definition)
		local metatable = getmetatable(definition)
		definition = type(metatable) == "table" and rawget(metatable, "__index")
		if type(definition) ~= "table" then break end
	end
	sort(names)
	return names
end

-- Returns by name the local tables of animations that a definition's own functions use.
function host.animations_near(definition)
	local found, keys = {}, {}
	for key, value in next, definition do
		if type(key) == "string" and type(value) == "function" then keys[#keys + 1] = key end
	end
	sort(keys)
	for _, key in next, keys do
		for index = 1, MAX_UPVALUES do
			local name, value = get_upvalue(definition[key], index)
			if not name then break end
			if type(value) == "table" and find(lower(name), "anim") and not find(lower(name), "animal") then
				found[name] = found[name] or value
			end
		end
	end
	return found
end

local function is_dressed(definition)
	if type(definition) ~= "table" or rawget(definition, "tiles") then return false end
	for key, value in next, definition do
		if type(value) == "table" and is_about_looks(key, value) then return true end
	end
	return false
end

local function is_entity(definition)
	if type(definition) ~= "table" or rawget(definition, "drawtype") == "mesh" then return false end
	local initial = rawget(definition, "initial_properties")
	if not (is_dressed(definition) or is_dressed(initial)) then return false end
	for _, source in next, {definition, type(initial) == "table" and initial or nil} do
		local meshes = rawget(source, "meshes")
		if is_model_name(rawget(source, "mesh")) or type(rawget(source, "visual")) == "string" then return true end
		if type(meshes) == "table" and is_model_name(rawget(meshes, 1)) then return true end
	end
	return false
end

-- A library that is absent would have registered what is passed to it.
function host.on_absent_call(...)
	local name
	for index = 1, select("#", ...) do
		local argument = select(index, ...)
		if type(argument) == "string" and not find(argument, UNKNOWN, 1, true) then
			name = name or argument
		elseif is_model_name(name) and is_dressed(argument) then
			return host.add_model(name, argument, host.place())
		elseif is_entity(argument) then
			name = name or rawget(argument, "name")
			name = type(name) == "string" and match(name, "^:?([%w_]*:?[%w_]+)$")
			if not name then return end
			if not find(name, ":") then name = host.blamed() .. ":" .. name end
			return host.add_absent_entity(name, argument)
		end
	end
end

-- A player's model is no entity's. A library keeps its table under the name of its file.
function host.find_models()
	local seen, models, names = {[globals] = true, [core] = true}, {}, {}
	local level = {globals}
	for _ = 1, MAX_SEARCH_DEPTH do
		local deeper = {}
		for _, holder in next, level do
			for key, value in next, holder do
				if type(value) == "table" and is_model_name(key) then
					if not models[key] and is_dressed(value) then names[#names + 1], models[key] = key, value end
				elseif type(value) == "table" and type(key) == "string" and not seen[value] then
					deeper[#deeper + 1], seen[value] = value, true
				end
			end
		end
		level = deeper
	end
	sort(names)
	for _, name in next, names do
		local file, line = host.place_of_text(name)
		if file then host.add_model(name, models[name], file, line) end
	end
end
