"""What `publish` uploads from a real run."""

from serving.store import Store, publishing
from tests.files import holding, unpacked

QUOTED = b"the whole project"  # In the project's posts and questions.


def test_a_model_that_does_not_quote_is_published_without_any_text(finished_run, bucket):
    assert holding(finished_run.output / "history", QUOTED.decode())

    publishing.publish(str(finished_run.output), "s3://text/copy")
    assert [key for key, value in bucket.objects.items() if QUOTED in unpacked(value)] == []
    assert Store("s3://text/copy", "qa").is_intact(1)
    assert any(key.endswith("details/summary.json") for key in bucket.files())
