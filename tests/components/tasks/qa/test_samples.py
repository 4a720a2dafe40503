from components.tasks.qa.samples import samples
from corpora.records import Question
from tests.handbook import answerer_of

ASKED = [
    Question("How do I rotate the signing keys?", (), "", sources=("ops/vault.md",)),
    Question("Which gym gives us a discount?", (), "", sources=("travel.md",)),
    Question("Designers draw wireframes in _blank_.", (), "figma"),
]


def test_only_ordinary_questions_with_a_sure_answer_are_offered():
    offered = samples(answerer_of(), ASKED, ["Vault", "Vault > How long does a vault token last?"])
    assert offered[:2] == [ASKED[0].text, "How long does a vault token last?"]
    assert "What is Unanet?" in offered and "What is trivy?" not in offered
    assert all(text.startswith("What is ") for text in offered[2:])


def test_a_thing_is_not_offered_if_another_page_than_its_own_answers():
    assert "What is Unanet?" not in samples(answerer_of(), [], ["Unanet"])


def test_a_model_that_does_not_quote_holds_no_question():
    assert samples(answerer_of(quote=False), ASKED, []) == []
