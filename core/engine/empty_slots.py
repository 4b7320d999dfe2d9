"""Placeholders for slots that have no faces, so that later tiles keep their numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.join_and_split import join
from ..model import Model, Slot, model_of_faces
from ..slot_appearance import Appearance


def with_empty_slots(model: Model, empty: Sequence[tuple[int, str]]) -> Model:
    """Return the model with a slot of the given name inserted at each place, in rising order.

    The loader drops a slot without triangles. It keeps one whose triangle has no area, as long as
    its corners differ in their UVs, and nothing of that is drawn.
    """
    if not empty:
        return model
    slots, face_slots = list(model.slots), model.face_slots
    for place, name in empty:
        slots.insert(place, Slot(name, _appearance=Appearance()))
        face_slots = np.where(face_slots >= place, face_slots + 1, face_slots)
    corners = np.arange(3, dtype=np.int32)
    point = model_of_faces(
        tables=(
            model.positions[model.corner_positions[:1]].repeat(3, axis=0),
            np.array([[0, 0], [1, 0], [0, 1]], np.float32),
            np.array([[0, 0, 1]], np.float32),
        ),
        corners=(corners, corners, np.zeros(3, np.int32)),
        offsets=np.array([0, 3], np.int32),
    )
    no_source = np.array([-1], np.int32)
    holders = [
        replace(point, face_slots=np.array([place], np.int32), face_sources=no_source)
        for place, _ in empty
    ]
    return join([replace(model, slots=tuple(slots), face_slots=face_slots), *holders])
