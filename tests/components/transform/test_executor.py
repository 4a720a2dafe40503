import json

import numpy as np
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor

from components.corpus.records import question_records
from components.corpus.splits import group
from components.transform.component import TransformSpec
from components.transform.executor import Executor
from components.transform.transformed import Transformed
from corpora.records import Mention, Post, Question
from keras_models.catalogue import Catalogue
from tests.corpus import write_corpus
from tfx_pipeline import beam_options

SHARDS = [
    [
        Post("Use Visual Studio\nuse the tool", ("c#",), (Mention(22, 30, "sbt"),), "é"),
        Post("rare", thread="b"),
    ],
    [Post("the use of held out words", thread="held")],
    list(question_records([Question("use the _blank_", ("c#", "sbt"), "java")])),
]


def test_the_shards_get_one_vocabulary_and_keep_their_order(tmp_path):
    ports = TransformSpec.INPUTS | TransformSpec.OUTPUTS
    artifacts = {name: [port.type()] for name, port in ports.items()}
    for name, (artifact,) in artifacts.items():
        (tmp_path / name).mkdir()
        artifact.uri = str(tmp_path / name)
    catalogue = Catalogue(["sbt", "visual studio"], others=["c#", "java", "tool"])
    write_corpus(tmp_path / "corpus", SHARDS, catalogue, held_out=["held"])
    tasks = "components.tasks"
    analyzers = {f"{tasks}.qa.counts.counts": [], f"{tasks}.embeddings.entropy.entropy": [1]}
    config = json.dumps({"min_count": 2, "analyzers": analyzers})
    executor = Executor(BaseBeamExecutor.Context(beam_options.complete([])))
    executor.Do(artifacts, artifacts, {"custom_config": config})

    corpus = Transformed(*(f"{tmp_path}/{name}" for name in ports))
    assert corpus.words == ["@end", "@unknown", "use", "the"]  # "the" is once in each shard.
    assert corpus.word_counts.tolist() == [0, 0, 3, 2]
    assert corpus.entities == [
        "sbt",
        "visual-studio",
        "c#",
        "java",
    ]  # "tool" is no answer, tag or link.
    rows = list(corpus.dataset().as_numpy_iterator())
    assert {key: [np.asarray(row[key]).tolist() for row in rows] for key in rows[0]} == {
        "words": [[2, 1, 0, 2, 3, 1, 0], [1, 0], [2, 3, 1, 0]],
        "entities": [[-1, 1, -1, -1, -1, -1, -1], [-1, -1], [-1, -1, 3, -1]],
        "link_start": [[4], [], [2]],
        "link_end": [[6], [], [3]],
        "link_entity": [[0], [], [3]],
        "context": [[2], [], [2, 0]],
        "is_question": [0, 0, 1],
        "group": [group("é"), group("b"), group("use the _blank_")],
        "thread": ["é".encode(), b"b", b""],
    }
    assert corpus.arrays("counts")["answers"].tolist() == [1, 1]
    assert corpus.arrays("entropy")["entropy"].shape == (4,)
