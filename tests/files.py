"""Searching a folder for a word, in compressed files too."""

import gzip
import io
import zipfile

import pyarrow.parquet as pq


def unpacked(content):
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(unpacked(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"PAR1"):
        return str(pq.ParquetFile(io.BytesIO(content)).read().to_pydict()).encode()
    return content


def holding(path, word):
    """The files at or under `path` that have the word. NumPy stores text as UTF-32."""
    files = (file for file in [path, *path.rglob("*")] if file.is_file())
    contents = ((file, unpacked(file.read_bytes()).lower()) for file in files)
    spellings = [word.encode(name) for name in ("utf-8", "utf-32-le")]
    return [file for file, content in contents if any(each in content for each in spellings)]
