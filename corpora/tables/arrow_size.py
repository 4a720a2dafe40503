"""What a Parquet or Arrow file would take in memory, found out before it takes it.

Both can say in a few bytes that a value is repeated without end.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpora import storage
from corpora.archives import check_size

_VALUE_BYTES = 16
_SMALL_CHUNK = 2**21  # Bytes in the file. A column of this size is quick to read twice.
# A packed buffer starts with its unpacked length, and then the mark of Zstandard or LZ4.
_PACKED_BUFFER = re.compile(rb"\x00\x00(?:\x28\xb5\x2f\xfd|\x04\x22\x4d\x18)")


class Budget:
    """Adds up what a file's columns unpack to, and raises `InputError` past the limit."""

    def __init__(self, path: str, packed: int) -> None:
        self._path, self._packed, self._spent = path, packed, 0

    def spend(self, arrays: Iterable[pa.Array]) -> None:
        self._spent += sum(map(_size, arrays))
        check_size(self._path, self._spent, self._packed)


def checked_row_groups(path: str, file: IO[bytes], about: Any, names: list[str]) -> Iterator[int]:
    """The number of each of a Parquet file's row groups, once its columns are known to fit."""
    packed = storage.stat(path)[0]
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    starts = tuple(f"{name}." for name in names)
    wanted = [at for at, leaf in enumerate(leaves) if f"{leaf.path}.".startswith(starts)]
    groups = [
        {at: about.row_group(group).column(at) for at in wanted}
        for group in range(about.num_row_groups)
    ]
    stated = sum(
        chunk.total_uncompressed_size + chunk.num_values * max(_VALUE_BYTES, leaves[at].length)
        for chunks in groups
        for at, chunk in chunks.items()
    )
    check_size(path, stated, packed)
    # A dictionary holds a text once, however many rows have it.
    budget, coded = (
        Budget(path, packed),
        pq.ParquetFile(file, metadata=about, read_dictionary=wanted),
    )
    for group, chunks in enumerate(groups):
        for at, chunk in chunks.items():
            is_coded = chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
            if is_coded and chunk.total_compressed_size < _SMALL_CHUNK:
                [column] = coded.reader.read_row_group(group, [at], use_threads=False).columns
                budget.spend(column.chunks)
        yield group


def check_buffers(path: str, file: IO[bytes]) -> None:
    """Raises `InputError` if an Arrow file's buffers unpack too far."""
    packed, unpacked = storage.stat(path)[0], 0
    before = b""
    while block := file.read(2**22):
        block = before + block
        for found in _PACKED_BUFFER.finditer(block):
            # Buffers start at multiples of 8, so this is their length's last two bytes.
            if found.start() % 8 == 6 and found.end() > len(before):
                unpacked += int.from_bytes(block[found.start() - 6 : found.start()], "little")
        before = block[-16:]
    check_size(path, unpacked, packed)


def _size(array: pa.Array) -> int:
    """The bytes of the array's values, each counted as often as it occurs."""
    kind, own = array.type, _VALUE_BYTES * len(array)
    if pa.types.is_struct(kind):
        return own + sum(map(_size, array.flatten()))
    if pa.types.is_map(kind):
        return own + _size(array.values)
    if hasattr(array, "flatten"):  # A list.
        return own + _size(array.flatten())
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type):
        return own + (pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        views = memoryview(array.buffers()[1]).cast("B")[16 * array.offset :][: 16 * len(array)]
        return own + sum(views.cast("I")[::4])  # A view starts with its length.
    return own + array.nbytes


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
