"""A glTF file's JSON and the arrays that it points to. It never opens another file."""

import base64
import binascii
import json
import struct
from functools import cache
from typing import Any

import numpy as np

from ...arrays import Array
from ...limits import MAX_BINARY_BYTES
from ..stored_scene import DamagedError
from .layout import BINARY_CHUNK, COMPONENTS, JSON_CHUNK, MAGIC, WIDTHS


class Document:
    def __init__(self, content: bytes) -> None:
        """Open a GLB file, or the text of a .gltf file. Raises `DamagedError`."""
        self._binary = b""
        if content.startswith(MAGIC):
            chunks = _chunks_of(content)
            content, self._binary = chunks.get(JSON_CHUNK, b""), chunks.get(BINARY_CHUNK, b"")
        try:
            self.fields: dict[str, Any] = json.loads(content)
        except (ValueError, RecursionError):
            raise DamagedError("it is neither GLB nor the JSON of glTF") from None
        self._buffer = cache(self._read_buffer)
        self._budget = 4 * MAX_BINARY_BYTES
        """How many more bytes may be read. A small file can name one array a million times."""

    def entry(self, kind: str, number: Any) -> Any:
        """Return the entry that an index names in one of the top-level lists."""
        entries = self.fields.get(kind, [])
        if not (isinstance(number, int) and 0 <= number < len(entries)):
            raise DamagedError(f"it names one of its {kind} that it does not have")
        return entries[number]

    def array(self, number: Any, width: int) -> Array:
        """Return an accessor's values as rows. Normalised ones become fractions."""
        accessor = self.entry("accessors", number)
        dtype, count = np.dtype(COMPONENTS[accessor["componentType"]]), accessor["count"]
        if WIDTHS[accessor["type"]] != width:
            raise DamagedError(f"its accessor {number} has the wrong type for its use")
        self._budget -= max(count, 1) * width * 4
        if self._budget < 0:
            raise DamagedError(f"its arrays come to over {4 * MAX_BINARY_BYTES >> 20} MiB")
        values = np.zeros((count, width), dtype)
        if "bufferView" in accessor:
            values[:] = self._view(accessor, dtype, count, width)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._view(sparse["indices"], index_type, sparse["count"], 1)
            values[rows[:, 0]] = self._view(sparse["values"], dtype, sparse["count"], width)
        if accessor.get("normalized") and dtype.kind in "iu":
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def _view(self, user: dict[str, Any], dtype: np.dtype[Any], count: int, width: int) -> Array:
        view = self.entry("bufferViews", user["bufferView"])
        start, offset = view.get("byteOffset", 0), user.get("byteOffset", 0)
        content = memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]
        row = width * dtype.itemsize
        stride = view.get("byteStride", row)
        if min(start, offset, stride - row) < 0 or offset + (count - 1) * stride + row > len(
            content
        ):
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


def _chunks_of(content: bytes) -> dict[bytes, bytes]:
    """Return a GLB file's first two chunks, by their tags."""
    chunks, at = {}, 12
    for _ in range(2):
        if at + 8 <= len(content):
            size, tag = struct.unpack_from("<I4s", content, at)
            at += 8 + size
            chunks[tag] = content[at - size : at]
    if at > len(content):
        raise DamagedError("it is cut short")
    return chunks
