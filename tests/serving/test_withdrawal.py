import json

from clozeflow.terminal import summary
from corpora import storage
from serving.store import Store, served_kinds
from serving.store.withdrawal import quotes, withdraw_untrained
from tests.compatibility.conftest import unpack


def test_an_untrained_model_that_shows_posts_is_moved_and_the_others_stay(tmp_path):
    output = unpack(tmp_path, 2) / "out"
    assert quotes("qa", Store(output, "qa").record(1))
    left = withdraw_untrained(str(output), ["embeddings"])
    assert left["tags"] == {"version": 1, "moved_to": None}
    assert served_kinds(output) == ["embeddings", "tags"]
    assert '"qa"' not in (output / "serving/models.config").read_text()
    kept = Store(left["qa"]["moved_to"], "qa")
    assert kept.is_intact(1)
    assert storage.names(kept.notes(kept.record(1)["evaluation"]["model_hash"]))

    metrics = json.loads((output / "metrics.json").read_text()) | {"untrained": left}
    del metrics["qa"], metrics["tags"]
    said = "\n".join(summary.results(metrics))
    assert "not trained: version 1 is NO LONGER SERVED" in said
    assert "not trained: version 1 is still served" in said


def test_after_a_refusal_the_summary_speaks_of_the_served_version(tmp_path):
    metrics = json.loads((unpack(tmp_path, 2) / "out/metrics.json").read_text())
    metrics["provenance"]["config"]["qa"]["quote"] = False
    metrics["qa"] |= {"verdict": "refused", "quotes": True}
    metrics["data"]["private"] = 1200
    said = "\n".join(summary.results(metrics))
    assert "Version 1 is still served. It may quote" in said
    assert "Private       1,200 left out" in said
