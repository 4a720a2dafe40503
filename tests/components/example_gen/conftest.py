import itertools
import json

import pytest

from components.example_gen.intake import Intake
from components.example_gen.settings import ExampleGenSettings
from tfx_pipeline.layout import Layout


@pytest.fixture
def take(tmp_path):
    """Runs ExampleGen's work into one output folder. An input is a list of rows, or a path."""
    numbers = itertools.count()

    def take(tasks=("embeddings", "qa"), **inputs):
        data = {"questions": {}, "outside": {}}
        for key, value in inputs.items():
            if isinstance(value, list):
                is_text = all(isinstance(row, str) for row in value)
                path = tmp_path / f"{key}.{'tsv' if is_text and key != 'posts' else 'jsonl'}"
                lines = (row if isinstance(row, str) else json.dumps(row) for row in value)
                path.write_text("\n".join(lines) + "\n")
                value = path
            value = value if isinstance(value, bool | dict) else str(value)
            if key in ("train", "eval"):
                data["questions"][key] = value
            elif key.startswith("outside_"):
                data["outside"][key.removeprefix("outside_")] = value
            else:
                data[key] = value
        folders = Layout(tmp_path / "out").for_example_gen
        files = {"similarity": [], "analogy": []}
        settings = ExampleGenSettings(data=data, tasks=dict.fromkeys(tasks, files))
        run = Intake(settings, folders, str(tmp_path / f"run{next(numbers)}"))
        run.summary = run.split()
        run.corpus.splits.save(folders.splits)
        run.thread_names.save(folders.thread_names)
        run.questions = run.test_sets["qa"].questions if "qa" in tasks else []
        run.posts = [post for shard in run.corpus.read() for post in shard.posts()]
        run.held_out = run.corpus.select(lambda shard: shard["held_out"]).posts()
        shards = run.corpus.read(kind=None)
        run.texts = [text for shard in shards for text in shard["text"][shard["trained"]] if text]
        return run

    return take
