"""Parquet and Arrow files, as pandas and Hugging Face's `datasets` write them.

A row's number stands for its line.
"""

import io
from collections.abc import Iterator
from typing import IO, Any

from corpora import storage
from corpora.archives import open_bytes, suffix
from corpora.errors import InputError
from corpora.source import Shard
from corpora.tables import class_labels, conll
from corpora.tables.columns import Columns, Row, check_width

SUFFIXES = (".parquet", ".arrow", ".feather")
_BATCH_ROWS = 256
_FILE_MARK = b"ARROW1"  # Without it, the file is a stream of batches.


def rows(shard: Shard, columns: Columns) -> Iterator[Row]:
    """The header, then the rows, with only the columns that play a role."""
    import pyarrow  # Slow to import, and few users need it.

    path = shard.source.path
    is_parquet = suffix(path) == ".parquet"
    with open_bytes(path) as stream:
        try:
            file = stream if stream.seekable() else io.BytesIO(stream.read())
            yield from _rows(path, (_Parquet if is_parquet else _Arrow)(path, file), columns)
        except (pyarrow.ArrowException, UnicodeDecodeError) as error:
            kind = "a Parquet" if is_parquet else "an Arrow"
            raise InputError(
                f"{path}: empty, truncated or not {kind} file ({error}).\n"
                "Download or export it again."
            ) from error


def _rows(path: str, table: "_Parquet | _Arrow", columns: Columns) -> Iterator[Row]:
    from corpora.tables.arrow_size import Budget

    names = table.schema.names
    check_width(path, len(names))
    features = class_labels.features_of(path, table.schema.metadata)
    is_tagged = "tokens" in names and "ner_tags" in features
    yield 1, dict.fromkeys(names + ["text", "spans"] * is_tagged)
    holders = {path.partition(".")[0] for path in columns.configured.values() if path}
    used = holders | {*columns.match(names).values(), *columns.mark_columns(names)}
    is_settled = not (columns.nested or is_tagged) and (columns.fits(names) or holders & set(names))
    wanted = [name for name in names if name in used or not is_settled]
    budget, number = Budget(path, storage.stat(path)[0]), 0
    for batch in table.batches(wanted):
        budget.spend(batch.columns)
        for start in range(0, len(batch), _BATCH_ROWS):
            for row in batch.slice(start, _BATCH_ROWS).to_pylist():
                number += 1
                cells = class_labels.named(row, features) if features else row
                if is_tagged:
                    cells |= conll.tagged_sentence(cells["tokens"] or [], cells["ner_tags"] or [])
                yield number, cells


class _Parquet:
    def __init__(self, path: str, file: IO[bytes]) -> None:
        import pyarrow.parquet

        self._path, self._stream = path, file
        self._file = pyarrow.parquet.ParquetFile(file, buffer_size=2**20)
        self.schema = self._file.schema_arrow

    def batches(self, names: list[str]) -> Iterator[Any]:
        from corpora.tables.arrow_size import checked_row_groups

        for group in checked_row_groups(self._path, self._stream, self._file.metadata, names):
            yield from self._file.iter_batches(_BATCH_ROWS, [group], names, use_threads=False)


class _Arrow:
    def __init__(self, path: str, file: IO[bytes]) -> None:
        import pyarrow.ipc

        from corpora.tables.arrow_size import check_buffers

        check_buffers(path, file)
        file.seek(0)
        is_file = file.read(len(_FILE_MARK)) == _FILE_MARK
        file.seek(0)
        reader = (pyarrow.ipc.open_file if is_file else pyarrow.ipc.open_stream)(file)
        self.schema = reader.schema
        self._batches = (
            map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
        )

    def batches(self, names: list[str]) -> Iterator[Any]:
        return (batch.select(names) for batch in self._batches)
