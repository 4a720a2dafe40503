import numpy as np

from components.tasks.qa.counts import CountingFn
from tests.blanks import count, stack


def test_any_sharing_out_of_the_documents_gives_the_same_counts():
    random, none = np.random.default_rng(0), np.zeros(0, np.int64)
    documents = [
        {
            "words": (words := random.integers(0, 12, 30)),
            "entities": np.where(words > 7, words - 8, -1),
            **dict.fromkeys(("link_start", "link_end", "link_entity"), none),
            "context": random.integers(0, 4, 2),
            "is_question": np.int64(0),
            "group": np.int64(group),
        }
        for group in range(40)
    ]
    analyzer = CountingFn(3)
    workers = [analyzer.create_accumulator() for _ in range(4)]  # One is given nothing.
    for start in range(0, 40, 4):
        workers[start % 3] = analyzer.add_input(
            workers[start % 3], stack(documents[start : start + 4])
        )
    workers[0] = analyzer.compact(workers[0])
    output = analyzer.extract_output(analyzer.merge_accumulators(workers))
    named = np.concatenate([document["entities"] for document in documents])
    assert output["answers"].tolist() == [np.sum(named == answer) for answer in range(3)]
    for name, expected in count(documents, 3)._asdict().items():
        np.testing.assert_array_equal(output[name], expected)
