"""What `publish` uploads from a real run."""

import gzip
import io
import zipfile

from serving.store import Store, publishing

QUOTED = b"the whole project"  # In the project's posts and questions.


def unpacked(name, content):
    if name.endswith(".gz"):
        return gzip.decompress(content)
    if name.endswith((".npz", ".keras")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return content


def test_a_model_that_does_not_quote_is_published_without_any_text(finished_run, bucket):
    kept = [file for file in (finished_run.output / "history").rglob("*") if file.is_file()]
    assert any(QUOTED in unpacked(file.name, file.read_bytes()) for file in kept)

    publishing.publish(str(finished_run.output), "s3://text/copy")
    assert [key for key, value in bucket.objects.items() if QUOTED in unpacked(key, value)] == []
    assert Store("s3://text/copy", "qa").is_intact(1)
    assert any(key.endswith("details/summary.json") for key in bucket.files())
