"""The stand-in engine's helpers give what the real ones do."""

import struct

import pytest
from luanti_obj.core.findings import Findings
from luanti_obj.core.importer.by_name import registered_in
from luanti_obj.core.mod_reader.lookup import Lookup

import game
from support import write

CALLS = """
local lines = {}
local function note(value)
    if type(value) == "table" then value = core.pos_to_string(vector.add(value, 1e-6), 4) end
    lines[#lines + 1] = tostring(value)
end
for facedir = 0, 23 do note(core.facedir_to_dir(facedir)) end
for wall = 0, 5 do note(core.wallmounted_to_dir(wall)) end
for x = -2, 2 do for y = -3, 3 do for z = -2, 2 do
    local v = vector.new(x, y, z)
    note(core.dir_to_facedir(v)) note(core.dir_to_facedir(v, true)) note(core.dir_to_wallmounted(v))
    note(core.get_position_from_hash(core.hash_node_position(v)))
    if x ~= 0 then
        note(vector.dir_to_rotation(v))
        note(vector.dir_to_rotation(v, vector.cross(v, vector.new(1, 7, 3))))
        note(("%.4f"):format(vector.angle(v, vector.new(1, 7, 3))))
    end
end end end
for _, text in ipairs({"(1,2,3)", "1.5, -2, 3", "1 2 3", "(1, 2)", "a,b,c"}) do
    note(core.string_to_pos(text)) note((vector.from_string(text)))
end
note(select(2, core.string_to_area("(1,2,3) (4,5,6)")))
for _, kind in ipairs({"color", "colorfacedir", "colorwallmounted", "facedir"}) do
    note(core.is_colored_paramtype(kind)) note(core.strip_param2_color(239, kind))
end
note(core.string_to_privs("fly, fast").fast)
note(table.concat(table.move({1, 2, 3}, 1, 3, 2)))
note(core.registered_entity) note(core.register_on_nothing) note(type(core.registered_globalsteps))
return lines
"""


def ours(folder, statements):
    lua = f'core.register_node("m:n", {{tiles = (function() {statements} end)()}})'
    findings = Findings()
    found = registered_in(write(folder / "m/init.lua", lua).parent, Lookup(), findings)
    assert list(findings) == []
    return [tile.expression for tile in found[0].tiles]


def test_the_helpers_agree_with_a_server(tmp_path):
    theirs, _ = game.ask_server(tmp_path / "run", [], CALLS)
    assert ours(tmp_path, CALLS) == theirs


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("layout", "values"),
    [("bBhHi", (-2, 200, -300, 60000, -70000)), ("ffxddd", (0.1, -3.5, 0.1, 0, -1e300))],
)
def test_numbers_are_packed_as_c_packs_them(tmp_path, order, layout, values):
    layout = order + layout
    packed, *unpacked = ours(
        tmp_path,
        f"""local bytes = string.pack("{layout}", {", ".join(map(str, values))})
        local found = {{table.concat({{bytes:byte(1, -1)}}, " "), string.unpack("{layout}", bytes)}}
        for index = 2, #found do found[index] = ("%.17g"):format(found[index]) end
        return found""",
    )
    wanted = struct.pack(layout, *values)
    assert bytes(map(int, packed.split())) == wanted
    assert list(map(float, unpacked)) == [*struct.unpack(layout, wanted), len(wanted) + 1]
