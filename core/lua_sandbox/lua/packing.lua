-- Numbers and texts as bytes: Lua 5.3's string.pack and its kin, which the engine adds.
local char, concat, floor = string.char, table.concat, math.floor

local SIZES = {b = 1, h = 2, i = 4, l = 8, j = 8, t = 8, s = 8, f = 4, d = 8, n = 8, x = 1, c = 0, z = 0}
local FRACTION_BITS = {[4] = 23, [8] = 52}

-- Returns each option's letter, size and byte order. Alignment is refused, and so never wrong.
local function options_of(layout)
	local options, is_big = {}, false
	for letter, digits in layout:gmatch("(%S)(%d*)") do
		if letter:find("[<>=]") then
			is_big = letter == ">"
		else
			assert(SIZES[letter:lower()] and letter ~= "X", "unsupported format option")
			local size = tonumber(digits) or SIZES[letter:lower()]
			options[#options + 1] = {letter = letter, size = size, is_big = is_big}
		end
	end
	return options
end

-- The following four keep the lowest byte first.
local function integer_bytes(number, size)
	local bytes = {}
	for index = 1, size do bytes[index], number = char(number % 256), floor(number / 256) end
	return concat(bytes)
end

local function integer_of(bytes, is_signed)
	local number = is_signed and bytes:byte(-1) >= 128 and -1 or 0
	for index = #bytes, 1, -1 do number = number * 256 + bytes:byte(index) end
	return number
end

-- A float's top two bytes hold its sign, its exponent and the first few bits of its fraction.
local function float_bytes(number, size)
	local bits = FRACTION_BITS[size]
	local bias, low = 2 ^ (size * 8 - bits - 2) - 1, 256 ^ (size - 2)
	local exponent, fraction = 2 * bias + 1, number ~= number and 2 ^ (bits - 1) or 0
	if number - number == 0 then
		exponent = number == 0 and 1 or math.max(select(2, math.frexp(number)) - 1 + bias, 1)
		fraction = math.ldexp(math.abs(number), bits + bias - exponent)
		if fraction % 1 > 0.5 or fraction % 2 == 1.5 then fraction = fraction + 1 end
		-- The leading bit is not stored, and carries into the exponent.
		exponent, fraction = exponent - 1, floor(fraction)
	end
	local top = (number < 0 and 32768 or 0) + exponent * 2 ^ bits / low + floor(fraction / low)
	return integer_bytes(fraction % low, size - 2) .. integer_bytes(top, 2)
end

local function float_of(bytes)
	local bits, top = FRACTION_BITS[#bytes], integer_of(bytes:sub(-2))
	local bias, low = 2 ^ (#bytes * 8 - bits - 2) - 1, 256 ^ (#bytes - 2)
	local step, sign = 2 ^ bits / low, top >= 32768 and -1 or 1
	local exponent, fraction = floor(top % 32768 / step), top % step * low + integer_of(bytes:sub(1, -3))
	if exponent > 2 * bias then return fraction == 0 and sign * math.huge or 0 / 0 end
	if exponent > 0 then fraction = fraction + 2 ^ bits end
	return sign * math.ldexp(fraction, math.max(exponent, 1) - bias - bits)
end

local function ordered(bytes, option) return option.is_big and bytes:reverse() or bytes end

function string.pack(layout, ...)
	local values, taken, pieces = {...}, 0, {}
	for index, option in ipairs(options_of(layout)) do
		local letter, size = option.letter, option.size
		if letter ~= "x" then taken = taken + 1 end
		local value = values[taken]
		if letter == "x" then pieces[index] = "\0"
		elseif letter == "z" then pieces[index] = value .. "\0"
		elseif letter == "c" then pieces[index] = value .. ("\0"):rep(size - #value)
		elseif letter == "s" then pieces[index] = ordered(integer_bytes(#value, size), option) .. value
		elseif letter:find("[fdn]") then pieces[index] = ordered(float_bytes(value, size), option)
		else pieces[index] = ordered(integer_bytes(value, size), option) end
	end
	return concat(pieces)
end

function string.unpack(layout, text, at)
	local values = {}
	at = at or 1
	local function take(count)
		assert(at + count - 1 <= #text, "data string too short")
		at = at + count
		return text:sub(at - count, at - 1)
	end
	for _, option in ipairs(options_of(layout)) do
		local letter, bytes, value = option.letter, take(option.size), nil
		if letter == "z" then value = take(text:find("\0", at, true) - at + 1):sub(1, -2)
		elseif letter == "c" then value = bytes
		elseif letter == "s" then value = take(integer_of(ordered(bytes, option)))
		elseif letter:find("[fdn]") then value = float_of(ordered(bytes, option))
		elseif letter ~= "x" then value = integer_of(ordered(bytes, option), letter:find("%l")) end
		values[#values + 1] = value
	end
	values[#values + 1] = at
	return unpack(values)
end

function string.packsize(layout)
	local total = 0
	for _, option in ipairs(options_of(layout)) do total = total + option.size end
	return total
end
