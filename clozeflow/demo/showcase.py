"""What the demo asks of its models, and how it prints the replies."""

from clozeflow import quoting
from clozeflow.model import Model

QUESTIONS = (
    "How do I stop training when the model no longer improves?",
    "How do I write each epoch's results to a spreadsheet file?",
    "What is Adam?",
    "What halts a run when the loss becomes NaN?",
    "How much does a support contract cost?",
)
POST = "My clusters have odd shapes, and some points are just noise."
WORD = "regresion"


def show(model: Model) -> None:
    for question in QUESTIONS:
        answers = model.ask(question)
        print(f"\n> {question}")
        if answers.excerpt:
            quoting.print_excerpt(answers)
        else:
            print("I don't know.")
    print(f"\nTags for {POST!r}")
    print("  ", ", ".join(f"{tag.name} {tag.probability:.0%}" for tag in model.tag(POST)[:3]))
    print(f"\nNearest to the misspelt {WORD!r}")
    print("  ", ", ".join(neighbor.word for neighbor in model.neighbors(WORD)[:6]))
