-- What the engine adds to Lua's own libraries, and its small helpers.
local host = ...
local is_absent, UNKNOWN = host.is_absent, host.UNKNOWN
local floor, next, select, type, getmetatable = math.floor, next, select, type, getmetatable

-- These would stop over a table that an absent mod should have made.
local function tolerant(action, result)
	return function(value, ...)
		if type(value) ~= "table" and is_absent(value) then return result() end
		return action(value, ...)
	end
end
local function nothing() end
local function unknown() return UNKNOWN end
local function no_items() return nothing end
pairs, ipairs, unpack = tolerant(pairs, no_items), tolerant(ipairs, no_items), tolerant(unpack, unknown)
table.insert, table.sort = tolerant(table.insert, nothing), tolerant(table.sort, nothing)
table.concat = tolerant(table.concat, unknown)

local function copy(value, with_metatables, seen)
	if type(value) ~= "table" then return value end
	if seen[value] then return seen[value] end
	local result = {}
	seen[value] = result
	for key, item in next, value do
		result[key] = type(item) == "table" and copy(item, with_metatables, seen) or item
	end
	return with_metatables and setmetatable(result, getmetatable(value)) or result
end
table.copy = tolerant(function(value) return copy(value, false, {}) end, unknown)
function table.copy_with_metatables(value) return copy(value, true, {}) end

function table.keyof(items, wanted)
	for key, item in pairs(items) do
		if item == wanted then return key end
	end
end

function table.indexof(items, wanted)
	for index, item in ipairs(items) do
		if item == wanted then return index end
	end
	return -1
end

function table.insert_all(items, more)
	for index = 1, #more do items[#items + 1] = more[index] end
	return items
end

function table.key_value_swap(items)
	local swapped = {}
	for key, item in pairs(items) do swapped[item] = key end
	return swapped
end
table.shuffle, table.unpack = nothing, unpack
function table.pack(...) return {n = select("#", ...), ...} end

function table.move(source, first, last, to, target)
	local moved = {}
	for index = first, last do moved[index] = source[index] end
	target = target or source
	for index = first, last do target[to + index - first] = moved[index] end
	return target
end

function string.trim(text) return text:match("^%s*(.*%S)") or "" end

function string.split(text, separator, keep_empty, max_splits, is_pattern)
	local parts, start = {}, 1
	max_splits = max_splits or -1
	repeat
		local first, last = text:find(separator or ",", start, not is_pattern)
		if max_splits == 0 then first = nil end
		local part = text:sub(start, first and first - 1)
		if keep_empty or part ~= "" then
			parts[#parts + 1], max_splits = part, max_splits - 1
		end
		start = last and last + 1
	until not first
	return parts
end

function math.hypot(x, y) return math.sqrt(x * x + y * y) end
function math.round(x) return x < 0 and -floor(0.5 - x) or floor(x + 0.5) end
function math.isfinite(x) return x - x == 0 end
function math.factorial(n) return n <= 1 and 1 or n * math.factorial(n - 1) end

function math.sign(x, tolerance)
	return x > (tolerance or 0) and 1 or x < -(tolerance or 0) and -1 or 0
end

---- bit

local WORD = 2 ^ 32
local function signed(x) return (x + WORD / 2) % WORD - WORD / 2 end

local function bitwise(sums_that_set)
	return function(result, ...)
		for index = 1, select("#", ...) do
			local left, right, place = result % WORD, select(index, ...) % WORD, 1
			result = 0
			while left > 0 or right > 0 do
				if sums_that_set[left % 2 + right % 2] then result = result + place end
				left, right, place = floor(left / 2), floor(right / 2), place * 2
			end
		end
		return signed(result)
	end
end

bit = {
	tobit = signed,
	band = bitwise({false, true}),
	bor = bitwise({true, true}),
	bxor = bitwise({true, false}),
	bnot = function(x) return signed(-1 - x) end,
	lshift = function(x, n) return signed(x % 2 ^ (32 - n % 32) * 2 ^ (n % 32)) end,
	rshift = function(x, n) return signed(floor(x % WORD / 2 ^ (n % 32))) end,
	arshift = function(x, n) return floor(signed(x) / 2 ^ (n % 32)) end,
	tohex = function(x, digits) return ("%08x"):format(x % WORD):sub(-math.abs(digits or 8)) end,
}

---- vector

local axes, of_vectors = {"x", "y", "z"}, {}
vector = {metatable = of_vectors}
local function new(x, y, z) return setmetatable({x = x, y = y, z = z}, of_vectors) end

function vector.new(x, y, z)
	if type(x) == "table" then return new(x.x, x.y, x.z) end
	return new(x or 0, y or 0, z or 0)
end

function vector.apply(v, action, ...) return new(action(v.x, ...), action(v.y, ...), action(v.z, ...)) end

function vector.combine(a, b, action)
	if type(a) ~= "table" then a = new(a, a, a) end
	if type(b) ~= "table" then b = new(b, b, b) end
	return new(action(a.x, b.x), action(a.y, b.y), action(a.z, b.z))
end

for name, operation in next, {
	add = {"__add", function(a, b) return a + b end},
	subtract = {"__sub", function(a, b) return a - b end},
	multiply = {"__mul", function(a, b) return a * b end},
	divide = {"__div", function(a, b) return a / b end},
} do
	vector[name] = function(a, b) return vector.combine(a, b, operation[2]) end
	of_vectors[operation[1]] = vector[name]
end
for _, name in next, {"abs", "ceil", "floor", "round", "sign"} do
	vector[name] = function(v, ...) return vector.apply(v, math[name], ...) end
end

vector.copy = vector.new
function vector.zero() return new(0, 0, 0) end
function vector.check(v) return getmetatable(v) == of_vectors end
function vector.offset(v, x, y, z) return new(v.x + x, v.y + y, v.z + z) end
function vector.equals(a, b) return a.x == b.x and a.y == b.y and a.z == b.z end
function vector.dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
function vector.length(v) return math.sqrt(vector.dot(v, v)) end
function vector.distance(a, b) return vector.length(vector.subtract(a, b)) end
function vector.direction(from, to) return vector.normalize(vector.subtract(to, from)) end
function vector.sort(a, b) return vector.combine(a, b, math.min), vector.combine(a, b, math.max) end
function vector.to_string(v) return ("(%g, %g, %g)"):format(v.x, v.y, v.z) end

function vector.normalize(v)
	local length = vector.length(v)
	return vector.divide(v, length > 0 and length or 1)
end

function vector.cross(a, b)
	return new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
end

-- The engine turns by the right-hand rule in a left-handed space.
function vector.rotate_around_axis(v, axis, angle)
	local cosine, sine = math.cos(-angle), math.sin(-angle)
	axis = vector.normalize(axis)
	local along = axis * ((1 - cosine) * vector.dot(axis, v))
	return vector.multiply(v, cosine) + vector.cross(axis, v) * sine + along
end

function vector.rotate(v, rotation)
	v = vector.rotate_around_axis(v, new(0, 0, 1), rotation.z)
	v = vector.rotate_around_axis(v, new(1, 0, 0), rotation.x)
	return vector.rotate_around_axis(v, new(0, 1, 0), rotation.y)
end

of_vectors.__eq, of_vectors.__tostring = vector.equals, vector.to_string
function of_vectors.__unm(v) return vector.multiply(v, -1) end
function of_vectors.__index(v, key) return rawget(v, axes[key] or key) or vector[key] end
function of_vectors.__newindex(v, key, value) rawset(v, axes[key] or key, value) end

---- Helpers in core that are plain functions of their arguments

core = {}
minetest, dump, dump2 = core, tostring, tostring

function core.is_yes(value)
	value = tostring(value):lower()
	return value == "y" or value == "yes" or value == "true" or (tonumber(value) or 0) ~= 0
end

function core.global_exists(name) return rawget(_G, name) ~= nil end
function core.is_nan(x) return x ~= x end
function core.rgba(r, g, b, a) return (a and "#%02X%02X%02X%02X" or "#%02X%02X%02X"):format(r, g, b, a) end
function core.colorize(_, text) return tostring(text) end
function core.get_color_escape_sequence() return "" end
function core.formspec_escape(text) return text and (tostring(text):gsub("[\\%[%];,$]", "\\%0")) end

function core.string_to_privs(text, separator)
	local privileges = {}
	for _, name in ipairs(text:split(separator)) do privileges[name:trim()] = true end
	return privileges
end

function core.translate(_, text, ...)
	local values = {...}
	return (text:gsub("@(%d)", function(number) return tostring(values[tonumber(number)]) end))
end

function core.get_translator(domain)
	return function(...) return core.translate(domain, ...) end,
		function(_, plural, _, ...) return core.translate(domain, plural, ...) end
end

function core.inventorycube(top, left, right)
	return ("[inventorycube{%s{%s{%s"):format(top, left or top, right or top):gsub("%^", "&"), nil
end

function core.colorspec_to_colorstring(color)
	if type(color) == "table" then return core.rgba(color.r, color.g, color.b, color.a or 255) end
	if type(color) ~= "number" then return color end
	return ("#%06X%02X"):format(color % 2 ^ 24, floor(color / 2 ^ 24) % 256)
end

-- Mods copy tables by a round trip through these two.
local function literal(value)
	if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or tostring(value) end
	local fields = {}
	for key, item in next, value do
		if type(item) ~= "function" then fields[#fields + 1] = "[" .. literal(key) .. "]=" .. literal(item) end
	end
	return "{" .. table.concat(fields, ",") .. "}"
end
function core.serialize(value) return "return " .. literal(value) end

function core.deserialize(text)
	local chunk = type(text) == "string" and loadstring(text)
	local ok, value = pcall(chunk and setfenv(chunk, {}))
	return ok and value or nil
end

local JSON_WORDS = {["["] = "{", ["]"] = "}", null = "nil"}
function core.parse_json(text)
	local strings = {}
	text = text:gsub('\\[\\"]', {["\\\\"] = "\\92", ['\\"'] = "\\34"}):gsub('"([^"]*)"', function(inner)
		strings[#strings + 1] = '"' .. inner .. '"'
		return "\1"
	end)
	text = text:gsub("[%[%]]", JSON_WORDS):gsub("null", JSON_WORDS):gsub("\1%s*:", "[\1]=")
	local count = 0
	return core.deserialize("return " .. text:gsub("\1", function()
		count = count + 1
		return strings[count]
	end))
end
