from components.tasks.qa.exam import as_example
from components.tasks.qa.keywords import keyword_accuracy, ordinary_questions
from corpora.records import Question
from tests.corpus import passages_of
from tests.handbook import CATALOGUE, posts


def example(text, answer="", **labels):
    return as_example(Question(text, (), answer, **labels))


def test_the_best_passage_by_its_words_is_marked():
    questions = [
        example("Where do I log my hours?", "unanet"),  # Right: the passage names it.
        example("Where do I log my hours?", "slack"),
        example("How do I rotate the keys?", holds=("--all-keys",)),  # Right.
        example("How do I book trains?", sources=("chat.md",)),
        example("Xylophone?", sources=("time.md",)),  # Nothing matches, though that page is first.
    ]
    passages, _ = passages_of(posts(), CATALOGUE)
    assert keyword_accuracy(questions, passages, CATALOGUE, "english") == 2 / 5


def test_it_is_over_the_same_questions_as_the_accuracy():
    asked = example("Who draws?", "figma")
    others = [example("Who sings?"), example("draw", sources=("design.md",)) | {"made": "search"}]
    assert ordinary_questions([asked, *others]) == [asked]
    assert ordinary_questions([asked, example("Draw in _blank_.", "figma")]) == []
