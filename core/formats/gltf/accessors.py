"""A glTF file's JSON and the arrays that it points to. It never opens another file."""

import base64
import binascii
import json
import struct
from functools import cache
from typing import Any

import numpy as np

from ...arrays import Array
from ..stored_scene import Budget, DamagedError
from .layout import BINARY_CHUNK, COMPONENTS, JSON_CHUNK, MAGIC, MAX_VERTICES, WIDTHS

# The component types that the game takes for each use of an accessor.
FLOATS = (5126,)
SMALL_INTEGERS = (5121, 5123)
INDICES = (*SMALL_INTEGERS, 5125)


class Document:
    def __init__(self, text: bytes, binary: bytes, budget: Budget) -> None:
        """Open a file's JSON, with its binary chunk if it has one. Raises `DamagedError`."""
        self._binary, self.budget = binary, budget
        # The game minds neither stray bytes in a name nor what follows the JSON.
        source = text.decode("utf-8-sig", "replace").lstrip()
        try:
            self.fields: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(source)[0]
        except (ValueError, RecursionError):
            raise DamagedError("its text is not valid JSON") from None
        self._buffer = cache(self._read_buffer)

    def entry(self, kind: str, number: Any) -> Any:
        """Return the entry that an index names in one of the top-level lists."""
        entries = self.fields.get(kind, [])
        if not (isinstance(number, int) and 0 <= number < len(entries)):
            raise DamagedError(f"it names one of its {kind} that it does not have")
        return entries[number]

    def array(self, number: Any, width: int, types: tuple[int, ...] = FLOATS) -> Array:
        """Return an accessor's values as rows, provided that it has one of these types."""
        accessor = self.entry("accessors", number)
        if accessor["componentType"] not in types or WIDTHS.get(accessor["type"]) != width:
            raise DamagedError(f"its accessor {number} has the wrong type for its use")
        dtype, count = np.dtype(COMPONENTS[accessor["componentType"]]), accessor["count"]
        if count < 1 or (count > MAX_VERTICES and "bufferView" not in accessor):
            raise DamagedError(f"its accessor {number} has no data")
        self.budget.spend(count * width * 4)
        values = np.zeros((count, width), dtype)
        if "bufferView" in accessor:
            values[:] = self._view(accessor, dtype, count, width)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._view(sparse["indices"], index_type, sparse["count"], 1)
            values[rows[:, 0]] = self._view(sparse["values"], dtype, sparse["count"], width)
        return values

    def fractions(self, number: Any, width: int) -> Array:
        """Return UVs or weights. The game scales integers to 1, whatever `normalized` says."""
        values = self.array(number, width, (*FLOATS, *SMALL_INTEGERS))
        if values.dtype.kind == "u":
            return values / np.iinfo(values.dtype).max
        return values

    def _view(self, user: dict[str, Any], dtype: np.dtype[Any], count: int, width: int) -> Array:
        view = self.entry("bufferViews", user["bufferView"])
        start, offset = view.get("byteOffset", 0), user.get("byteOffset", 0)
        content = memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]
        row = width * dtype.itemsize
        stride = view.get("byteStride", row)
        end = offset + (count - 1) * stride + row
        if min(start, offset, stride - row) < 0 or end > len(content):
            raise DamagedError("an accessor reaches past the end of its data")
        return np.ndarray((count, width), dtype, content, offset, (stride, dtype.itemsize))

    def _read_buffer(self, number: int) -> bytes:
        address = self.entry("buffers", number).get("uri")
        if address is None:
            return self._binary
        if not address.startswith("data:"):
            raise DamagedError("its data is in another file, which the game does not open")
        try:
            return base64.b64decode(address.partition(",")[2])
        except binascii.Error:
            raise DamagedError("the data inside it is not valid Base64") from None


def split_glb(content: bytes) -> tuple[bytes, bytes]:
    """Return a GLB file's JSON and its binary chunk. Raises `DamagedError`."""
    if not content.startswith(MAGIC):
        raise DamagedError("it does not start with glTF, as a GLB file does")
    version, length = _header(content, 4, "<2I")
    if version != 2:
        raise DamagedError(f"it is of version {version}, and the game reads only version 2")
    if length > len(content):
        raise DamagedError("it is cut short")
    if length < len(content):
        raise DamagedError("it is longer than its header says")
    tag, text = _chunk_at(content, 12)
    if tag != JSON_CHUNK:
        raise DamagedError("its first chunk is not JSON")
    if (start := 20 + len(text)) < length:
        tag, binary = _chunk_at(content, start)
        if tag == BINARY_CHUNK:
            return text, binary
    return text, b""


def _chunk_at(content: bytes, start: int) -> tuple[bytes, bytes]:
    size, tag = _header(content, start, "<I4s")
    if start + 8 + size > len(content):
        raise DamagedError("it is cut short")
    if size % 4:
        raise DamagedError("the size of one of its chunks is not a multiple of 4")
    return tag, content[start + 8 : start + 8 + size]


def _header(content: bytes, start: int, layout: str) -> tuple[Any, ...]:
    if start + struct.calcsize(layout) > len(content):
        raise DamagedError("it is cut short")
    return struct.unpack_from(layout, content, start)
