"""Texture modifiers. `tests/game/test_tiles.py` compares those that 5.6.1 has with the client."""

import colorsys
import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from luanti_obj.core.mod_reader.tile_definitions import as_expression
from luanti_obj.core.slot_appearance import Tile
from luanti_obj.core.textures.texture_modifiers import Composer, TextureError

IMAGES = {
    "a.png": np.array([[(200, 100, 50, 255), (20, 40, 60, 128)]], np.uint8),
    "b.png": np.array([[(64, 128, 192, 255)]], np.uint8),
    "crack_anylength.png": np.array([[(0, 0, 0, 0)], [(9, 9, 9, 255)]], np.uint8),
}


def compose(expression):
    composer = Composer(lambda name: IMAGES.get(name, IMAGES["b.png"]))
    return composer.compose(expression), composer.skipped


# Worked out by hand from the formulas in the engine's imagesource.cpp.
@pytest.mark.parametrize(
    ("expression", "first", "last"),
    [
        ("[fill:2x1:#f008", (255, 0, 0, 136), (255, 0, 0, 136)),
        ("a.png^[fill:1x1:1,0:Blue", (200, 100, 50, 255), (0, 0, 255, 255)),
        ("a.png^[screen:#808080", (228, 178, 153, 255), (138, 148, 158, 128)),
        ("a.png^[overlay:b.png", (172, 100, 75, 255), (10, 40, 90, 128)),
        ("b.png^[hardlight:a.png", (172, 100, 75, 255), (10, 40, 90, 128)),
        ("a.png^[contrast:0:0", (200, 100, 50, 255), (20, 40, 60, 128)),
        ("a.png^[contrast:0:127", (255, 255, 255, 255), (255, 255, 255, 128)),
        ("a.png^[contrast:64", (255, 61, 0, 255), (0, 0, 0, 128)),
        ("a.png^[hsl:120", (50, 200, 100, 255), (60, 20, 40, 128)),
        ("a.png^[hsl:0:-100", (125, 125, 125, 255), (40, 40, 40, 128)),
        ("b.png^[colorizehsl:240:100", (0, 0, 232, 255), (0, 0, 232, 255)),
        ("a.png^[colorizehsl:0:0:-100", (0, 0, 0, 255), (0, 0, 0, 255)),
        ("a.png^[cracko:1:1", (9, 9, 9, 255), (20, 40, 60, 128)),
        ("a.png^[crack:1:5", (9, 9, 9, 255), (9, 9, 9, 255)),
        ("a.png^(b.png)", (64, 128, 192, 255), (20, 40, 60, 128)),
    ],
)
def test_modifiers_follow_the_engines_source(expression, first, last):
    pixels, skipped = compose(expression)
    assert (tuple(pixels[0, 0]), tuple(pixels[-1, -1]), skipped) == (first, last, [])


@given(st.tuples(*[st.integers(0, 255)] * 3), st.integers(-180, 360))
def test_a_turn_of_hue_agrees_with_pythons(color, degrees):
    hue, light, saturation = colorsys.rgb_to_hls(*np.array(color) / 255)
    wanted = np.array(colorsys.hls_to_rgb((hue + degrees / 360) % 1, light, saturation)) * 255
    pixels, _ = compose(f"[fill:1x1:#{bytes(color).hex()}^[hsl:{degrees}")
    np.testing.assert_allclose(pixels[0, 0, :3], wanted, atol=0.51)


@pytest.mark.parametrize(
    "part", ["[sparkle", "[multiply:nocolor", "[sheet:2x1:2,0", "[png:!", "[resize:0x1"]
)
def test_as_in_the_game_a_bad_modifier_is_passed_over(part):
    pixels, skipped = compose(f"a.png^{part}")
    assert (pixels.tolist(), skipped) == (IMAGES["a.png"].tolist(), [part])


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("(a.png", "bracket"),
        ("[brighten", "names no image"),
        ("a.png" + "^a.png" * 50_000, "longer than the limit"),
        ("(" * 99 + "a.png" + ")" * 99, "nested deeper"),
        ("[combine:99999x99999", "pixels"),
        ("[fill:2000x2000:red" + "^[brighten" * 99, "pixels"),
    ],
    ids=lambda text: text[:20],
)
def test_limits(expression, reason):
    with pytest.raises(TextureError, match=reason):
        compose(expression)


NAMES = """combine inventorycube fill png lowpart mask overlay hardlight crack cracko resize sheet
    verticalframe transform brighten noalpha makealpha opacity invert multiply screen colorize
    contrast hsl colorizehsl""".split()  # noqa: SIM905
WORDS = [
    "a.png",
    "0",
    "1",
    "3",
    "-2",
    "300",
    "2x2",
    "3x1",
    "0,0",
    "1,-1=a.png",
    "red",
    "#0008",
    "alpha",
    "R90",
    "",
]
PARTS = st.builds(
    lambda name, words: ":".join([f"[{name}", *words]),
    st.sampled_from(NAMES),
    st.lists(st.sampled_from(WORDS), max_size=4),
)


@given(
    st.lists(
        st.one_of(
            PARTS,
            PARTS,
            st.sampled_from(["a.png", "(a.png)", "\\", "(", ")", "{"]),
            st.text(max_size=4),
        )
    )
)
def test_any_expression_gives_pixels_or_a_reason(parts):
    with contextlib.suppress(TextureError):
        pixels, _ = compose("^".join(["a.png", *parts]))
        assert (pixels.dtype, pixels.shape[2], pixels.size > 0) == (np.uint8, 4, True)


@pytest.mark.parametrize("extras", [{}, {"color": "red"}])
def test_an_entity_gets_a_small_overlay_at_full_size(extras):
    images = {
        "big.png": np.zeros((4, 4, 4), np.uint8),
        "dot.png": np.full((1, 1, 4), 255, np.uint8),
    }
    tile = Tile("big.png", overlay=Tile("dot.png", extras=extras))
    assert Composer(images.get).compose(as_expression(tile, size=(4, 4)))[3, 3, 0] == 255
