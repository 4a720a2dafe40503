"""A small file that stands for a huge one is refused before it is unpacked."""

import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpora.errors import InputError

SIZE = 2**22  # Four times the limit, as these tests set it.


@pytest.fixture(autouse=True)
def lower_limit(monkeypatch):
    monkeypatch.setattr("corpora.archives.FREE_BYTES", SIZE // 4)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.txt.gz", gzip.compress),
        ("a.csv.bz2", bz2.compress),
        ("a.jsonl.xz", lambda content: lzma.compress(content, preset=0)),
        ("a.zip", lambda content: zipped({"a.txt": content})),
        ("a.xlsx", lambda content: zipped({"xl/worksheets/sheet1.xml": content})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_blank_lines_without_end(write, posts, name, pack):
    with pytest.raises(InputError, match="limit of 200 times its size"):
        posts(write(name, pack(b"text\n" + b"\n" * SIZE)))


def test_real_text_of_that_size_is_read(write, posts):
    lines = [f"line {n * n} " + "of text " * 20 for n in range(SIZE // 400)]
    assert len(posts(write("a.txt.gz", gzip.compress("\n".join(lines).encode())))) == len(lines)


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), [text])


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
@pytest.mark.parametrize(
    "column",
    [
        lambda: pa.array(["a" * SIZE]),
        lambda: pa.nulls(SIZE),
        lambda: repeated("a" * 2**14, 2**10),
        lambda: pa.ListArray.from_arrays([0, 2**10], repeated("a" * 2**14, 2**10)),
    ],
    ids=["long", "empty", "repeated", "listed"],
)
def test_a_column_that_is_repeated_without_end(write, posts, suffix, column):
    table, content = pa.table({"text": column()}), io.BytesIO()
    if suffix == "parquet":
        pq.write_table(table, content, compression="zstd", store_schema=False)
    else:
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_stream(content, table.schema, options=options) as writer:
            writer.write_table(table)
    with pytest.raises(InputError, match="limit of 200 times its size"):
        posts(write(f"a.{suffix}", content.getvalue()))


SHEET = "xl/worksheets/sheet1.xml"
FILLED = '<table:table-cell table:number-columns-repeated="999" office:value-type="string"/>'


@pytest.mark.parametrize(
    "members",
    [
        {SHEET: '<c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c>'},
        {
            "xl/sharedStrings.xml": f"<si><t>{'a' * 2**19}</t></si>",
            SHEET: "".join(f'<c r="A{n}" t="s"><v>0</v></c>' for n in range(1, 2000)),
        },
        {"content.xml": f'<table:table-row table:number-rows-repeated="999999">{FILLED}'},
    ],
    ids=["far cell", "shared text", "repeated rows"],
)
def test_a_workbook_that_is_huge_only_in_memory(write, posts, members):
    with pytest.raises(InputError, match="the workbook unpacks to more than"):
        posts(write("a.xlsx", zipped(members)))


def test_a_table_may_be_wide_but_not_too_wide(write, posts):
    def table(width):
        header = ",".join(f"a long name {n}" for n in range(width))
        return write(f"{width}.csv", f"{header},text\n{'1,' * width}It jams.\n")

    assert [post.text for post in posts(table(5000))] == ["It jams."]
    with pytest.raises(InputError, match="too wide: it has 20,001 columns"):
        posts(table(20_000))
