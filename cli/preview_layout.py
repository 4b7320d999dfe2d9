"""Laying previews out, with their labels."""

import io
import math
from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw

from ..core.render.rasterizer import Figure, View, draw, framing, shrunk
from ..core.text import to_ascii

VIEWS = {"front": View(0, 0), "corner": View(45, 30), "behind": View(225, 30), "top": View(0, 90)}
_BACKGROUND = (64, 64, 64)
_LABEL_HEIGHT = 16
_SAMPLES = 2
_Cell = tuple[Image.Image | None, str]


def from_each_side(figures: Mapping[str, Figure | str], side: int) -> bytes:
    """Return a PNG with a row of views for each figure, all at one scale."""
    drawn = [figure for figure in figures.values() if isinstance(figure, Figure)]
    frames = {}
    if drawn:
        frames = {view: framing(drawn, view) for view in VIEWS.values()}
    width = max((each for _, each in frames.values()), default=1)
    cells: list[_Cell] = []
    for name, figure in figures.items():
        for label, view in VIEWS.items():
            if isinstance(figure, Figure):
                pixels = draw(figure, view, side * _SAMPLES, (frames[view][0], width))
                cells.append((Image.fromarray(shrunk(pixels, _SAMPLES)), f"{name}: {label}"))
            else:
                cells.append((None, f"{name} does not load"))
    return _sheet(cells, len(VIEWS), side)


def one_each(figures: Mapping[str, Figure | str], side: int) -> bytes:
    """Return a PNG with one view of each figure, in a grid."""
    cells: list[_Cell] = []
    for name, figure in figures.items():
        if isinstance(figure, Figure):
            pixels = draw(figure, VIEWS["corner"], side * _SAMPLES)
            cells.append((Image.fromarray(shrunk(pixels, _SAMPLES)), name))
        else:
            cells.append((None, f"{name} does not load"))
    return _sheet(cells, math.ceil(math.sqrt(len(cells) * 1.5)), side)


def _sheet(cells: Sequence[_Cell], columns: int, side: int) -> bytes:
    columns = min(columns, len(cells))
    height = side + _LABEL_HEIGHT
    sheet = Image.new("RGB", (columns * side, -(-len(cells) // columns) * height), _BACKGROUND)
    pen = ImageDraw.Draw(sheet)
    for number, (picture, label) in enumerate(cells):
        left, top = number % columns * side, number // columns * height
        if picture:
            sheet.paste(picture, (left, top), picture)
        label = to_ascii(label)
        while pen.textlength(label) > side - 6 and len(label) > 4:  # its end tells names apart
            label = ".." + label[3:]
        pen.text((left + (side - pen.textlength(label)) / 2, top + side + 1), label, "white")
    stream = io.BytesIO()
    sheet.save(stream, "PNG")
    return stream.getvalue()
