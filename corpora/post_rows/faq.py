"""A table of questions and their answers, in which the question is the title."""

import statistics

from corpora.post_rows.columns import numbered
from corpora.post_rows.sample import Sample
from corpora.tables.columns import Columns, name_key

_COLUMNS = Columns(
    {
        "question": "question questions faqquestion questiontext query userquery q prompt "
        "instruction utterance frage pregunta pergunta domanda vraag",
        "answer": "answer answers faqanswer answertext answerbody acceptedanswer response "
        "responses botresponse a reply completion output solution answerhtml antwort réponse "
        "reponse respuesta resposta risposta antwoord",
    },
    (),
)
_MAX_TITLE = 200  # Characters. Longer questions are text.


def faq_columns(roles: dict[str, str], fields: dict[str, str], sample: Sample) -> dict[str, str]:
    """The title's and the texts' columns, or none if the table is no FAQ.

    Args:
        roles: What the columns would be taken for otherwise.
        fields: The path of each field of the object that holds the post.
    """
    fields = {name: name for name in sample.top} | fields
    found = {role: fields[name] for role, name in _COLUMNS.match(fields).items()}
    question, answer, usual = found.get("question"), found.get("answer"), roles.get("text")
    if answer and name_key(answer) == "acceptedanswer":  # As schema.org's FAQPage has it.
        question, usual = question or fields.get("name"), None
    if not question or not sample.holds_text(question):
        return {}
    if answer and (answer == roles.get("verdict") or not sample.holds_text(answer)):
        answer = None
    if usual in (question, answer) or (usual and answer and sample.repeats(usual, answer)):
        usual = None
    is_asked = any(str(cell).endswith("?") for cell in sample.cells[question])
    if not answer and ("title" in roles or not usual or not is_asked):
        return {}
    if usual and sample.repeats(usual, question):  # As where `text` joins the two.
        if not answer:
            return {}
        usual = None
    texts = [name for name in (usual, answer) if name]
    length = statistics.median(len(str(cell)) for cell in sample.cells[question])
    if "title" in roles or length > _MAX_TITLE:
        return numbered("text", [question, *texts])
    return {"title": question, **numbered("text", texts)}
