"""The arithmetic of the 5.18 client's texture modifiers, rounding included.

Pixels are (height, width, 4) bytes of RGBA, from the top row down. Nothing is changed in place.
"""

import math

import numpy as np

from ..arrays import Array, Floats, Ints
from .color_strings import Rgba


def filled(width: int, height: int, color: Rgba = (0, 0, 0, 0)) -> Array:
    return np.full((height, width, 4), color, np.uint8)


def scaled(pixels: Array, width: int, height: int) -> Array:
    def sources(old: int, new: int) -> Ints:
        if new % old == 0:
            return np.arange(new) * old // new
        return (0.5 + np.arange(new) * (old - 1) / max(new - 1, 1)).astype(np.intp)

    return pixels[sources(pixels.shape[0], height)][:, sources(pixels.shape[1], width)]


def matched(first: Array, second: Array) -> tuple[Array, Array]:
    """Return both at the size of the one that has more pixels."""
    larger = first
    if first.size < second.size:
        larger = second
    height, width, _ = (larger).shape
    return scaled(first, width, height), scaled(second, width, height)


def blit(base: Array, top: Array, x: int = 0, y: int = 0, *, only_on_solid: bool = False) -> Array:
    result = base.copy()
    top = top[max(-y, 0) :, max(-x, 0) :]
    under = result[max(y, 0) :, max(x, 0) :][: top.shape[0], : top.shape[1]]
    top = top[: under.shape[0], : under.shape[1]]
    old, new = under.astype(np.int32), top.astype(np.int32)
    old_alpha, new_alpha = old[..., 3:], new[..., 3:]
    mixed = (old * (255 - new_alpha) + new * new_alpha) // 255
    mixed[..., 3:] = old_alpha + (255 - old_alpha) * new_alpha**2 // 255**2
    is_kept = (new_alpha == 0) | (only_on_solid & (old_alpha < 255))
    under[:] = np.where(is_kept, old, np.where(old_alpha == 0, new, mixed))
    return result


def with_rgb(pixels: Array, rgb: Array) -> Array:
    return np.dstack([np.clip(rgb, 0, 255).astype(np.uint8), pixels[..., 3]])


def with_alpha(pixels: Array, alpha: Array | int) -> Array:
    result = pixels.copy()
    result[..., 3] = alpha
    return result


def multiplied(pixels: Array, color: Rgba) -> Array:
    return with_rgb(pixels, pixels[..., :3] * np.array(color[:3], np.int32) // 255)


def screened(pixels: Array, color: Rgba) -> Array:
    return with_rgb(pixels, 255 - (255 - pixels[..., :3]) * (255 - np.array(color[:3])) // 255)


def colorized(pixels: Array, color: Rgba, ratio: int | None, keeps_alpha: bool) -> Array:
    share = color[3] / 255 if ratio is None else ratio / 255
    mixed = (pixels * (1 - share) + np.array(color) * share + 0.5).astype(np.uint8)
    if keeps_alpha and share == 1:
        mixed[..., 3] = pixels[..., 3]
    return np.where(pixels[..., 3:] > 0, mixed, pixels)


def overlaid(base: Array, blend: Array) -> Array:
    under, over = (each[..., :3] / np.float32(255) for each in (base, blend))
    mixed = np.where(under < 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))
    return with_rgb(base, mixed * 255)


def contrasted(pixels: Array, contrast: int, brightness: int) -> Array:
    angle = math.atan(1 - abs(brightness) / 127)
    lift = brightness * 127.5 / 127
    room = angle if contrast <= 0 else math.pi / 2 - angle
    angle += contrast / 128 * (room)
    slope = math.tan(angle)
    # The line turns about the middle grey, and is moved up while flat and sideways while steep.
    offset = 127.5 - slope * 127.5 + lift * max(slope, 1)
    return with_rgb(pixels, slope * pixels[..., :3].astype(np.float32) + offset + 0.5)


def shifted(pixels: Array, hue: int, saturation: int, lightness: int, *, colorize: bool) -> Array:
    """Return the pixels with their hue, saturation and lightness shifted.

    The amounts are in degrees and percent. `colorize` tints the grey picture, and makes it opaque.
    """
    rgb = pixels[..., :3] / 255
    if colorize:
        grey = (rgb * (0.3, 0.59, 0.11)).sum(axis=-1)
        hues = grey * 0
        richness = grey * 0 + saturation / 100
        light = grey
        pixels = with_alpha(pixels, 255)
    else:
        hues, richness, light = _to_hsl(rgb)
        richness = richness * (1 + saturation / 100)
    light_room = light if lightness < 0 else 1 - light
    light = light + lightness / 100 * (light_room)
    reach = np.clip(richness, 0, 1) * np.minimum(light, 1 - light)
    twelfths = (np.array([0, 8, 4]) + (hues[..., None] + hue) / 30) % 12
    wave = np.clip(np.minimum(twelfths - 3, 9 - twelfths), -1, 1)
    return with_rgb(pixels, (light[..., None] - reach[..., None] * wave) * 255 + 0.5)


def _to_hsl(rgb: Floats) -> tuple[Floats, Floats, Floats]:
    high = rgb.max(axis=-1)
    low = rgb.min(axis=-1)
    top = rgb.argmax(axis=-1)[..., None]
    spread = np.maximum(high - low, 1e-12)
    light = (high + low) / 2
    after, before = (np.take_along_axis(rgb, (top + step) % 3, -1)[..., 0] for step in (1, 2))
    hues = 120 * top[..., 0] + 60 * (after - before) / spread
    return hues, (high - low) / np.maximum(1 - np.abs(2 * light - 1), 1e-12), light


def cracked(
    base: Array, crack: Array, stage: int, tiles: int, frames: int, on_solid: bool
) -> Array:
    """Return the picture with one stage of a crack drawn over it.

    `crack` is a strip of square stages.
    """
    height, width, _ = base.shape
    frames = min(max(frames, 1), height)
    side = crack.shape[1]
    stage = min(stage, max(len(crack) // side - 1, 0))
    frame_height = height // frames
    if not 0 < tiles <= min(width, frame_height):
        return base
    tile = scaled(crack[stage * side :][:side], width // tiles, frame_height // tiles)
    frame = blit(filled(width, frame_height), np.tile(tile, (tiles, tiles, 1)))
    return blit(base, np.tile(frame, (frames, 1, 1)), only_on_solid=on_solid)


def inventory_cube(top: Array, left: Array, right: Array) -> Array:
    """Return the picture of a cube with the three given sides.

    Each pixel of a side is stamped as a small slanted patch, given here by its rows.
    """
    longest = max(max(each.shape[:2]) for each in (top, left, right))
    side = min(max(1 << (longest - 1).bit_length(), 4), 64)
    cube = filled(9 * side, 9 * side)
    (v, u) = np.indices((side, side))
    full = range(4)
    first = range(2)
    last = range(2, 4)
    for pixels, shade, x, y, rows in (
        (top, 256, 4 * (u - v + side - 1), 2 * (u + v), (range(2, 6), range(8), range(2, 6))),
        (left, 214, 4 * u, 2 * u + 5 * v + 2 * side, (first, *[full] * 4, last)),
        (right, 171, 4 * (u + side), 5 * v - 2 * u + 4 * side - 2, (last, *[full] * 4, first)),
    ):
        square = scaled(pixels, side, side)
        square = with_rgb(square, square[..., :3].astype(np.int32) * shade // 256)
        for down, columns in enumerate(rows):
            for across in columns:
                cube[y + down, x + across + side // 2] = square
    return cube
