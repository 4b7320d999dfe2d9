-- The engine's helpers for directions, positions and param2.
local abs, floor, new = math.abs, math.floor, vector.new

local UP, DOWN = new(0, 1, 0), new(0, -1, 0)
local NORTH, EAST, SOUTH, WEST = new(0, 0, 1), new(1, 0, 0), new(0, 0, -1), new(-1, 0, 0)
local WALLS = {UP, DOWN, EAST, WEST, NORTH, SOUTH, UP, DOWN}
-- For each four facedirs, where the node's top points, and where its back does before it is turned.
local TOPS, BACKS = {UP, NORTH, SOUTH, EAST, WEST, DOWN}, {NORTH, DOWN, UP, NORTH, NORTH, NORTH}

function core.facedir_to_dir(facedir)
	local axis = floor(facedir % 32 / 4) + 1
	local back = vector.copy(BACKS[axis])
	for _ = 1, facedir % 4 do back = vector.cross(TOPS[axis], back) end
	-- Adding zero turns a negative zero into a plain one.
	return vector.add(back, 0)
end

function core.fourdir_to_dir(fourdir) return core.facedir_to_dir(fourdir % 4) end
function core.wallmounted_to_dir(wallmounted) return vector.copy(WALLS[wallmounted % 8 + 1]) end

function core.dir_to_fourdir(direction)
	if abs(direction.x) > abs(direction.z) then return direction.x < 0 and 3 or 1 end
	return direction.z < 0 and 2 or 0
end

local function is_steep(direction) return abs(direction.y) > math.max(abs(direction.x), abs(direction.z)) end

local LOOKING_DOWN, LOOKING_UP, WALL_AHEAD = {4, 13, 10, 19}, {8, 17, 6, 15}, {4, 2, 5, 3}
function core.dir_to_facedir(direction, may_tilt)
	local fourdir = core.dir_to_fourdir(direction)
	if not (may_tilt and is_steep(direction)) then return fourdir end
	return (direction.y < 0 and LOOKING_DOWN or LOOKING_UP)[fourdir + 1]
end

function core.dir_to_wallmounted(direction)
	if is_steep(direction) then return direction.y < 0 and 1 or 0 end
	return WALL_AHEAD[core.dir_to_fourdir(direction) + 1]
end

local COLOR_STEPS = {color = 1, color4dir = 4, colorwallmounted = 8, colorfacedir = 32, colordegrotate = 32}
function core.is_colored_paramtype(paramtype2) return COLOR_STEPS[paramtype2] ~= nil end

function core.strip_param2_color(param2, paramtype2)
	local step = COLOR_STEPS[paramtype2]
	return step and param2 - param2 % step
end

---- Positions

function core.pos_to_string(v, places)
	if places then v = vector.apply(v, function(x) return ("%." .. places .. "f"):format(x) end) end
	return "(" .. v.x .. "," .. v.y .. "," .. v.z .. ")"
end

local function three_numbers(text)
	local x, y, z = text:match("^%s*([^%s,]+)%s*[%s,]%s*([^%s,]+)%s*[%s,]%s*([^%s,]+)%s*,?%s*$")
	x, y, z = tonumber(x or ""), tonumber(y or ""), tonumber(z or "")
	return x and y and z and new(x, y, z)
end

function core.string_to_pos(text) return text and three_numbers(text:match("^%((.*)%)$") or text) end

function core.string_to_area(text)
	local first, second = text:match("^%s*(%b())%s*(%b())%s*$")
	first, second = core.string_to_pos(first), core.string_to_pos(second)
	if first and second then return first, second end
end

function vector.from_string(text, start)
	local inner, after = text:match("^%s*%((.-)%)()", start)
	local v = inner and three_numbers(inner)
	if v then return v, after end
end

function core.hash_node_position(v) return ((v.z + 32768) * 65536 + v.y + 32768) * 65536 + v.x + 32768 end

function core.get_position_from_hash(hash)
	return new(hash % 65536, floor(hash / 65536) % 65536, floor(hash / 65536 ^ 2) % 65536) - 32768
end

function vector.in_area(v, low, high)
	return low.x <= v.x and v.x <= high.x and low.y <= v.y and v.y <= high.y and low.z <= v.z and v.z <= high.z
end

---- Angles

function core.yaw_to_dir(yaw) return new(-math.sin(yaw), 0, math.cos(yaw)) end
function core.dir_to_yaw(direction) return -math.atan2(direction.x, direction.z) end
function vector.angle(a, b) return math.atan2(vector.length(vector.cross(a, b)), vector.dot(a, b)) end

function vector.dir_to_rotation(forward, up)
	forward = vector.normalize(forward)
	local rotation = new(math.asin(forward.y), core.dir_to_yaw(forward), 0)
	if up then
		-- The roll is how far `up` leans to the side, once pitch and yaw are made.
		local right, top = vector.rotate(EAST, rotation), vector.rotate(UP, rotation)
		rotation.z = math.atan2(vector.dot(up, right), vector.dot(up, top))
	end
	return rotation
end
