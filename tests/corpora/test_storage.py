"""One set of file operations, on a disk and in a bucket."""

import gzip
import io
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpora import storage
from corpora.errors import InputError
from corpora.read import stamp
from corpora.source import Source
from tests.bucket_server import BUCKET


@pytest.fixture(scope="module")
def google():
    """The address of an emulator of Google's store, with the bucket `text`.

    It needs a process of its own, since Arrow's client holds the GIL during some requests.
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    start = [sys.executable, "-m", "gcp_storage_emulator", "start", "--in-memory", "--quiet"]
    with subprocess.Popen(
        [*start, f"--host={host}", f"--port={port}", "--default-bucket=text"]
    ) as emulator:
        try:
            yield f"http://{host}:{port}"  # The client tries again until it listens.
        finally:
            emulator.terminate()


@pytest.fixture(params=["disk", "s3", pytest.param("gs", marks=pytest.mark.slow)])
def root(request, tmp_path, monkeypatch):
    if request.param == "disk":
        return str(tmp_path / "root")
    if request.param == "s3":
        request.getfixturevalue("bucket")
    else:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", request.getfixturevalue("google"))
    return f"{request.param}://text/{tmp_path.name}"


def write(root, *names):
    for name in names:
        storage.write_text(f"{root}/{name}", name)


def test_what_is_written_is_read_back(root):
    storage.write_bytes(f"{root}/a/empty", b"")
    storage.write_json(f"{root}/a/é [1].json", {"é": [1]})
    storage.write_arrays(f"{root}/a/b.npz", {"ids": np.arange(3)})
    assert storage.read_bytes(f"{root}/a/empty") == b""
    assert storage.read_json(f"{root}/a/é [1].json") == {"é": [1]}
    assert storage.read_arrays(f"{root}/a/b.npz")["ids"].tolist() == [0, 1, 2]


def test_listing_copying_and_removing(root, tmp_path):
    write(root, "a/one", "a/deep/two", "a/.dot", "ab")
    assert storage.names(f"{root}/a") == [".dot", "deep/two", "one"]
    assert storage.listed(f"{root}/a/") == [f"{root}/a/deep", f"{root}/a/one"]
    assert storage.subfolders(root) == ["a"]
    assert storage.names(f"{root}/none") == storage.listed(f"{root}/none") == []
    paths = [f"{root}/{name}" for name in ("a", "ab", "none")]
    assert [storage.exists(path) for path in paths] == [True, True, False]
    assert [storage.is_file(path) for path in paths] == [False, True, False]

    storage.copy(f"{root}/a", f"{root}/b")
    assert storage.digest(f"{root}/a") == storage.digest(str(storage.local(f"{root}/b")))
    for name in ("a", "b/one", "none"):
        storage.remove(f"{root}/{name}")
    assert storage.names(root) == ["ab", "b/.dot", "b/deep/two"]
    assert storage.subfolders(root) == ["b"]


def test_half_a_file_never_appears(root, tmp_path):
    write(root, "file")
    with pytest.raises(KeyboardInterrupt), storage.create(f"{root}/file") as file:
        file.write(b"half")
        assert storage.names(root) == ["file"]
        raise KeyboardInterrupt
    assert storage.read_bytes(f"{root}/file") == b"file"
    assert not os.path.exists(file.name)


def test_an_upload_that_fails_leaves_the_object_as_it_was(bucket):
    write(BUCKET, "file")
    bucket.refuses = lambda method, key: method == "PUT"
    with pytest.raises(InputError, match="cannot be written"):
        storage.write_text(f"{BUCKET}/file", "new")
    assert bucket.objects == {"file": b"file"}


def test_of_two_writers_at_once_the_later_leaves_its_whole_file(root):
    with storage.create(f"{root}/file") as first:
        first.write(b"first")
        storage.write_bytes(f"{root}/file", b"the second")
    assert storage.read_bytes(f"{root}/file") == b"first"


def test_the_stamp_follows_the_content_though_size_and_time_stay(root):
    def save(text):
        if storage.is_remote(root):
            return storage.write_text(f"{root}/file", text)
        os.makedirs(root, exist_ok=True)
        with open(f"{root}/file", "w") as file:
            file.write(text)
        os.utime(f"{root}/file", (7, 7))
        time.sleep(0.02)  # A file system's clock moves in ticks of up to 10 ms.

    save("cat")
    before = storage.stat(f"{root}/file")
    storage.read_bytes(f"{root}/file")
    assert storage.stat(f"{root}/file") == before
    save("dog")
    after = storage.stat(f"{root}/file")
    assert after.size == before.size == 3 and after.stamp != before.stamp


def test_a_stamp_reads_no_object(bucket):
    bucket.objects["file"] = b"text"
    storage.stat(f"{BUCKET}/file")
    assert {method for method, _ in bucket.requests} == {"HEAD"}


def test_an_empty_page_does_not_end_a_listing(bucket):
    write(BUCKET, "a/1", "a/2", "a/deep/3")
    bucket.has_empty_pages = True
    assert storage.names(f"{BUCKET}/a") == ["1", "2", "deep/3"]
    assert storage.find(f"{BUCKET}/a/*") == [f"{BUCKET}/a/1", f"{BUCKET}/a/2"]
    assert storage.subfolders(f"{BUCKET}/a") == ["deep"]
    assert storage.exists(f"{BUCKET}/a/deep")
    storage.remove(f"{BUCKET}/a")
    assert bucket.files() == []


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("", ["a.txt", "b.md", "deep/c.txt", "deep/er/d.txt"]),
        ("a.txt", ["a.txt"]),
        ("*.txt", ["a.txt"]),
        ("*/?.txt", ["deep/c.txt"]),
        ("**/*.txt", ["a.txt", "deep/c.txt", "deep/er/d.txt"]),
        ("deep/**/[cd].txt", ["deep/c.txt", "deep/er/d.txt"]),
    ],
)
def test_folders_globs_and_files(root, pattern, found):
    write(root, "a.txt", "b.md", "deep/c.txt", "deep/er/d.txt", ".git/e.md")
    assert storage.find(f"{root}/{pattern}") == [f"{root}/{name}" for name in found]


def test_a_dump_and_a_parquet_file_in_a_bucket(posts, bucket):
    pq.write_table(pa.table({"text": ["three"]}), parquet := io.BytesIO())
    bucket.objects |= {
        "dump/Posts.xml.gz": gzip.compress(b'<p><row Id="3" PostTypeId="4" Body="X"/></p>'),
        "dump/Tags.xml": b'<tags><row TagName="sbt" ExcerptPostId="3"/></tags>',
        "a.parquet": parquet.getvalue(),
    }
    source = Source(path=f"{BUCKET}/dump")
    assert [(post.text, post.defines) for post in posts(source)] == [("X", "sbt")]
    assert [path for path, *_ in stamp(source)] == [f"{BUCKET}/{k}" for k in bucket.files("dump")]
    assert [post.text for post in posts(Source(path=f"{BUCKET}/a.parquet"))] == ["three"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (f"{BUCKET}/none", "no such file"),
        ("s3://mistyped/a", "at http://127.0.0.1.*no such bucket"),
        ("nowhere://b/a", "cannot be read"),
    ],
)
def test_a_bad_address(posts, bucket, path, message):
    with pytest.raises(InputError, match=message):
        posts(Source(path=path))


def test_a_key_without_its_secret_is_bad_input(bucket):
    storage.use_options(["--s3_access_key_id=a"])
    with pytest.raises(InputError, match="`secret_key` is not set"):
        storage.is_file(f"{BUCKET}/file")


def test_a_browser_is_told_what_a_page_is(bucket):
    write(BUCKET, "report.html")
    assert bucket.types["report.html"] == "text/html"


def test_beams_options_name_the_server_and_its_keys_are_not_passed_on(bucket, monkeypatch):
    url = bucket.environment["AWS_ENDPOINT_URL"]
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"{url}/elsewhere")
    keys = ["--s3_access_key_id=a", "--s3_secret_access_key=b"]
    storage.use_options(["--s3_disable_ssl", "--s3_endpoint_url", url, *keys])
    write(BUCKET, "file")
    assert bucket.files() == ["file"]
    assert storage.public_options() == [f"--s3_endpoint_url={url}"]
