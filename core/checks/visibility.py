"""Whether a player would see a fault, as the definitions that use the model show it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..finding_codes import FIX, Code
from ..findings import Findings
from ..formats.obj.luanti.loaded_mesh import loaded_from
from ..geometry.normals import fill_normals
from ..geometry.winding import reversed_faces
from ..mod_reader.definitions import Definition
from ..mod_reader.lookup import Lookup
from ..mod_reader.tile_definitions import repeated
from ..mod_reader.tile_renderer import first_frame
from ..model import Model, locate, take_faces
from ..options import Target
from ..render.model_views import figure_of, look_different
from ..render.rasterizer import Figure, Skin
from ..slot_appearance import Alpha
from ..text import quoted
from ..textures.texture_modifiers import TextureError
from .inward_faces import contradict_their_normals
from .mesh_repairs import MENDS

# Of the model's pixels, from the side that shows it most.
_NOTICEABLE_SHARE = 0.01
_NOTICEABLE_SHADING = 0.1
_DEFINITIONS_TO_DRAW = 3
_MAX_FACES_TO_DRAW = 50_000


def skins_of(
    definition: Definition | None, count: int, model: Path, lookup: Lookup
) -> list[Skin | None]:
    """Return the skin that a definition gives each of `count` slots.

    A skin that is not known is None.
    """
    skins: list[Skin | None] = []
    if not definition:
        return [None] * count
    for tile in repeated(definition.tiles, count):
        skins.append(None)
        if tile and tile.expression:
            with suppress(TextureError):
                tile_renderer = lookup.tile_renderer(model)
                culls = tile.backface_culling
                pixels = tile_renderer.pixels(
                    tile_renderer.colored(tile, definition), definition.alpha
                )
                if culls is None:
                    culls = definition.backface_culling
                if not tile.overlay:
                    pixels = first_frame(pixels, tile)
                skins[-1] = Skin(pixels, definition.alpha, culls)
    return skins


class VisibilityCheck:
    def __init__(
        self,
        model: Model,
        path: Path,
        uses: Sequence[Definition],
        lookup: Lookup,
        findings: Findings,
    ) -> None:
        self._model = model
        self._path = path
        self._uses = uses
        self._lookup = lookup
        self._findings = findings

    def review_findings(self) -> None:
        """Make notes of the warnings that no player would see, and add what only a look finds."""
        findings = self._findings
        slots = len(self._model.slots)
        if not any(len({repr(tile) for tile in use.tiles}) > slots for use in self._uses):
            findings.soften(Code.MATERIALS_IGNORED)
            findings.soften(Code.GROUPS_MERGED)
        if any(use.culls for use in self._uses):
            self._report_reversed_faces()
        self.review_folds()
        for code in (Code.REVERSED_FACE, Code.INSIDE_OUT):
            self._soften_unless_seen(code, MENDS[code][0], _NOTICEABLE_SHARE)
        if all(use.glows for use in self._uses):  # nothing is shaded
            for code in (Code.MISSING_NORMALS, Code.ZERO_NORMALS, Code.ODD_NORMALS):
                findings.soften(code)
        if all(use.target is Target.ENTITY for use in self._uses):
            findings.soften(Code.ODD_NORMALS)
        self._soften_unless_seen(Code.MISSING_NORMALS, _flat, _NOTICEABLE_SHADING)
        self._soften_unless_seen(Code.ZERO_NORMALS, fill_normals, _NOTICEABLE_SHARE)
        if findings.warns_of(Code.MISSING_UVS) and not self._shows_faces_without_uvs():
            findings.soften(Code.MISSING_UVS)
        self._report_clear_pixels()

    def review_folds(self) -> None:
        # With no texture to go by, any pixel counts.
        share = 0.0
        if self._uses:
            share = _NOTICEABLE_SHARE
        self._soften_unless_seen(Code.FOLDED_FACE, MENDS[Code.FOLDED_FACE][0], share)

    def _report_reversed_faces(self) -> None:
        if len(faces := reversed_faces(self._model)):
            message = "A face looks inward, unlike its neighbours, so the game leaves a hole there."
            command = ""
            if contradict_their_normals(self._model, faces):
                command = FIX[1]
            place = locate(self._model, faces)
            self._findings.add(
                Code.REVERSED_FACE, message, place, count=len(faces), command=command
            )

    def _report_clear_pixels(self) -> None:
        without_alpha_mode = {
            repr(use.tiles): use
            for use in self._uses
            if use.name and not use.has_chosen_alpha and not use.alpha
        }
        for use in list(without_alpha_mode.values())[: 10 * _DEFINITIONS_TO_DRAW]:
            if all(
                map(self._lookup.tile_renderer(self._path).is_surely_solid, filter(None, use.tiles))
            ):
                continue
            skins = self._skins(use)
            if not any(skin and skin.pixels[..., 3].min() < 128 for skin in skins):
                continue
            cut_out = [skin and skin._replace(alpha=Alpha.CLIP) for skin in skins]
            if self._differ(
                self._figure(self._model, skins),
                self._figure(self._model, cut_out),
                _NOTICEABLE_SHARE,
            ):
                message = (
                    f"{quoted(use.name)} has clear pixels, which current releases draw opaque."
                )
                self._findings.add(
                    Code.CLEAR_PIXELS, message, use.line, file=str(use.file), topic=use.line
                )

    def _shows_faces_without_uvs(self) -> bool:
        """Return whether a player would notice the faces that have no UVs.

        On a texture of one colour, or out of sight, they do no harm.
        """
        model = self._model
        has_uvs = np.logical_and.reduceat(model.corner_uvs >= 0, model.face_offsets[:-1])
        for skins in self._some_skins:
            is_varied = np.array(
                [bool(skin and np.ptp(skin.pixels, axis=(0, 1)).max() > 8) for skin in skins]
            )
            harmless = np.flatnonzero(has_uvs | ~is_varied[model.face_slots])
            if not len(harmless) or (
                len(harmless) < model.face_count
                and self._differ(
                    self._figure(model, skins),
                    self._figure(take_faces(model, harmless), skins),
                    _NOTICEABLE_SHARE,
                )
            ):
                return True
        return False

    def _soften_unless_seen(self, code: Code, mend: Callable[[Model], Model], share: float) -> None:
        if self._findings.warns_of(code):
            both = self._model, mend(self._model)
            pairs = ([self._figure(model, skins) for model in both] for skins in self._some_skins)
            if not any(self._differ(first, second, share) for first, second in pairs):
                self._findings.soften(code)

    @cached_property
    def _some_skins(self) -> list[list[Skin | None]]:
        kinds = {(use.alpha, use.backface_culling, use.target): use for use in reversed(self._uses)}
        return [self._skins(use) for use in list(kinds.values())[:_DEFINITIONS_TO_DRAW]] or [
            self._skins(None)
        ]

    def _skins(self, use: Definition | None) -> list[Skin | None]:
        return skins_of(use, len(self._model.slots), self._path, self._lookup)

    def _figure(self, model: Model, skins: Sequence[Skin | None]) -> Figure:
        return figure_of(loaded_from(model), skins)

    def _differ(self, first: Figure, second: Figure, share: float) -> bool:
        return self._model.face_count > _MAX_FACES_TO_DRAW or look_different(first, second, share)


def _flat(model: Model) -> Model:
    return fill_normals(replace(model, corner_normals=np.full_like(model.corner_normals, -1)))
