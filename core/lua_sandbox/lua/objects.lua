-- The engine's objects, as far as mods use them while they load.
local host = ...
local function nothing() end
local function constant(value) return function() return value end end

-- An object whose other methods do nothing.
local function with_methods(methods)
	return setmetatable(methods, {__index = constant(nothing)})
end

---- Files: read from the mods; what is written goes nowhere

local function open_text(text)
	local at, file = 1, {}
	local function take(what)
		if type(what) == "string" and what:find("^%*?a") then what = #text + 1 elseif at > #text then return nil end
		local piece, after
		if type(what) == "number" then
			piece, after = text:sub(at, at + what - 1), math.min(at + what, #text + 1)
		elseif what and what:find("^%*?n") then
			piece, after = text:match("^%s*(%S*)()", at)
			piece = tonumber(piece)
		else
			piece, after = text:match("^([^\n]*)\n?()", at)
		end
		at = after
		return piece
	end
	function file:read(what, ...)
		if ... then return take(what), self:read(...) end
		return take(what)
	end
	function file:lines() return function() return take() end end
	function file:write() return self end
	function file:seek(from, offset)
		at = (from == "set" and 1 or from == "end" and #text + 1 or at) + (offset or 0)
		return at - 1
	end
	file.close, file.flush = constant(true), constant(true)
	return file
end

io = {popen = host.refusing("io.popen"), close = constant(true), write = nothing}

function io.open(path, mode)
	if mode and mode:find("[wa+]") then
		host.on_write(path)
		return open_text("")
	end
	local text, reason = host.read(path)
	if not text then return nil, reason, 2 end
	return open_text(text)
end

function io.lines(path) return assert(io.open(path)):lines() end

function core.get_dir_list(path, folders)
	local names = {}
	for kind, name in (host.list(path) or ""):gmatch("(.)([^\n]*)\n") do
		if folders == nil or folders == (kind == "d") then names[#names + 1] = name end
	end
	return names
end

function core.path_exists(path) return (host.read(path) or host.list(path)) ~= nil end

function core.safe_file_write(path)
	host.on_write(path)
	return true
end
core.mkdir = core.safe_file_write

---- Settings and storage

local function settings_of(values)
	local settings = {}
	function settings:get(key) return values[key] end
	function settings:has(key) return values[key] ~= nil end
	function settings:set(key, value) values[key] = tostring(value) end
	function settings:to_table() return table.copy(values) end
	function settings:get_bool(key, default)
		if values[key] == nil then return default end
		return core.is_yes(values[key])
	end
	settings.set_bool, settings.get_names = settings.set, function() return {} end
	return with_methods(settings)
end

core.settings = settings_of(host.settings)
function core.setting_get(key) return core.settings:get(key) end
function core.setting_getbool(key) return core.settings:get_bool(key) end
function core.get_mapgen_setting(key) return core.settings:get(key) or core.settings:get("mg_" .. key:gsub("^mg_", "")) end
function core.set_mapgen_setting(key, value) core.settings:set(key, value) end

function Settings(path)
	local values = {}
	for key, value in ("\n" .. (host.read(path) or "")):gmatch("\n%s*([^%s#=]+)%s*=([^\n]*)") do
		values[key] = value:trim()
	end
	return settings_of(values)
end

local function metadata()
	local values, meta = {}, {}
	function meta:get(key) return values[key] end
	function meta:contains(key) return values[key] ~= nil end
	function meta:get_string(key) return values[key] or "" end
	function meta:get_int(key) return tonumber(values[key]) or 0 end
	function meta:set_string(key, value) values[key] = value ~= "" and tostring(value) or nil end
	function meta:to_table() return {fields = table.copy(values)} end
	function meta:get_keys() return {} end
	meta.get_float, meta.set_int, meta.set_float = meta.get_int, meta.set_string, meta.set_string
	return with_methods(meta)
end
core.get_mod_storage = metadata

---- Items, numbers and areas

function ItemStack(item)
	local name, count = "", 1
	if type(item) == "table" then
		name, count = rawget(item, "get_name") and item:get_name() or item.name or "", tonumber(item.count) or 1
	elseif type(item) == "string" then
		name, count = item:match("^%s*(%S*)"), tonumber(item:match("^%s*%S+%s+(%d+)") or 1)
	end
	local stack = {get_meta = constant(metadata()), get_wear = constant(0)}
	function stack:get_name() return core.registered_aliases[name] or name end
	function stack:set_name(new) name = new end
	function stack:get_count() return name == "" and 0 or count end
	function stack:set_count(new) count = new end
	function stack:is_empty() return self:get_count() == 0 end
	function stack:is_known() return core.registered_items[self:get_name()] ~= nil end
	function stack:to_string() return count > 1 and name .. " " .. count or name end
	function stack:to_table() return {name = name, count = count, wear = 0, metadata = ""} end
	function stack:get_definition() return core.registered_items[self:get_name()] or core.registered_items.unknown end
	function stack:get_description() return self:get_definition().description or name end
	function stack:get_stack_max() return self:get_definition().stack_max or 99 end
	function stack:get_tool_capabilities() return self:get_definition().tool_capabilities or {groupcaps = {}} end
	stack.get_short_description = stack.get_description
	return with_methods(stack)
end

function PcgRandom()
	return with_methods({next = function(_, low, high) return math.random(low or 0, high or 32767) end})
end
PseudoRandom = PcgRandom

function ValueNoise()
	return with_methods({get_2d = constant(0), get_3d = constant(0), get2d = constant(0), get3d = constant(0)})
end
PerlinNoise = ValueNoise

local function anything() return with_methods({}) end
AreaStore, ValueNoiseMap, PerlinNoiseMap, VoxelManip = anything, anything, anything, anything
core.create_detached_inventory, core.get_auth_handler = anything, anything
VoxelArea = setmetatable({new = anything}, {__call = anything})
