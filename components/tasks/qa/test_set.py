"""The QA model's test set: the user's question files, or else questions that are held out or made.

Searches and questions made from the text are added to either. The choice does not depend on the
seed, so that every version is judged on the same set.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from components.corpus.corpus import Corpus, Entry
from components.corpus.documents import Documents
from components.corpus.repeats import Repeats
from components.corpus.shard import Shard
from components.corpus.splits import draw
from components.example_gen.test_set import THREADS_SHARE, HoldOut, TestSet
from components.tasks.qa.exam import as_example
from components.tasks.qa.made_queries import made_queries
from corpora.records import Question

MIN_DEFINITION_QUESTIONS = 500
MAX_MADE_QUESTIONS = 5000
_DEFINITIONS_SHARE = 0.2
_FEW_POSTS = 50


class Questions(TestSet):
    questions: list[Question]

    def hold_out(self, so_far: HoldOut) -> HoldOut:
        """Question files, else training questions, else tags' definitions, else whole threads."""
        counts = self.data.survey.counts
        self.questions, self._from_threads = [], False
        if self.data.tables.eval_questions:
            return self._beside_files(so_far)
        so_far = so_far._replace(questions=THREADS_SHARE)
        if counts["blank_questions"]:
            return so_far._replace(method="held-out training questions")
        if not (wanted := self._from_definitions(so_far)):
            wanted, self._from_threads = so_far.with_threads(), True
        also = " and training questions" * bool(counts["questions"])
        return wanted._replace(method=wanted.method + also)

    def _beside_files(self, so_far: HoldOut) -> HoldOut:
        """A question about a tag is made from that tag's definition, which would give it away."""
        given, definitions = self.data.tables.eval_questions, self._definitions()
        asked = {question.context[:1] for question in given}
        named = zip(definitions["defines"], definitions["thread"], strict=True)
        held: dict[tuple, str] = {(tag,): thread for tag, thread in named if (tag,) in asked}
        self.questions = [q._replace(thread=held.get(q.context[:1], q.thread)) for q in given]
        note = f" (the definitions of their {len(held):,} tags are not trained on)" * bool(held)
        return so_far._replace(method=f"question files{note}", definitions=frozenset(held.values()))

    def _from_definitions(self, so_far: HoldOut) -> HoldOut | None:
        definitions = self._definitions()
        made = sorted(
            (q for q in self._blanks(definitions) if q.answer not in q.context),
            key=lambda question: question.context,
        )
        if len(made) < MIN_DEFINITION_QUESTIONS:
            return None
        named = zip(definitions["defines"], definitions["thread"], strict=True)
        held = frozenset(thread for tag, thread in named if draw(tag) < _DEFINITIONS_SHARE)
        self.questions = [question for question in made if question.thread in held]
        trained = tuple(question for question in made if question.thread not in held)
        return so_far._replace(
            method="definitions of held-out tags", definitions=held, made=trained
        )

    def examples(self) -> Iterator[dict[str, Any]]:
        data, corpus = self.data, self.data.corpus
        self.questions += sorted(corpus.questions(held_out=True), key=repr)
        if self._from_threads:
            self.questions += self._made(corpus.held_out)
            is_wiki = data.proposals or any(home.is_page for home in data.survey.homes.values())
            if not self.questions and is_wiki and data.survey.counts["posts"] < _FEW_POSTS:
                # A first try on a handful of pages should give a model. `warnings` says that
                # these questions flatter it.
                self.questions = self._made(corpus.select(lambda shard: ~shard.is_definition))
                data.method = "training text, since there is too little to hold out"
        made = list(made_queries(corpus, data.survey.counts["posts"]))
        if not self.questions and data.survey.counts["posts"] and not data.tables.entities:
            data.method = "sentences of the text, since no held-out one names an entity"
        elif not self.questions:
            self.problem = (
                f"There are no evaluation questions among the {data.method}: none of them names "
                "an entity of the training data.\nAdd data, check `data.entities` if it is set, "
                "name question files in `data.questions.eval`, or train word vectors alone with "
                '`models = ["embeddings"]`.'
            )
        return itertools.chain(map(as_example, self.questions), made)

    def _made(self, posts: Shard) -> list[Question]:
        """Blanks for the entities that training knows. A repeated sentence is asked once."""
        data = self.data
        known = {*data.tables.entities, *data.survey.homes, *data.proposed}
        for shard in data.corpus.read(["text", "tags", "mentions"], None):
            trained = shard.where(shard["trained"])
            known.update(trained.lists("tags")[0].to_pylist(), trained.spans("mentions").label)
        made = sorted(question for question in self._blanks(posts) if question.answer in known)
        distinct = {question._replace(thread=""): question for question in made}.values()
        return sorted(distinct, key=lambda q: (draw(q.text), q))[:MAX_MADE_QUESTIONS]

    def _definitions(self) -> Shard:
        return self.data.corpus.select(lambda shard: shard.is_definition)

    def _blanks(self, posts: Shard) -> Iterator[Question]:
        if posts:
            documents = Documents(posts, self.data.catalogue)
            yield from documents.questions(documents.blanks)

    def figures(self) -> dict[str, Any]:
        return {"evaluation_questions": len(self.questions)}

    def warnings(self) -> Iterator[str]:
        questions, corpus = self.questions, self.data.corpus
        answers = set(corpus.catalogue.answers)
        answerable = (question for question in questions if question.answer)
        if unknown := [
            q.answer for q in answerable if answers.isdisjoint([q.answer, *q.other_answers])
        ]:
            yield (
                f"{len(unknown):,} of {len(questions):,} evaluation questions have an answer that "
                f"is never seen in training, such as {unknown[0]!r}. They count as misses."
            )
        named = {
            post
            for question in (*questions, *corpus.questions())
            for post in question.sources or ()
        }
        for shard in corpus.read(["id"]) if named else ():
            named.difference_update(shard["id"])
        if named:
            yield (
                f"{len(named):,} of the questions' sources are no post's id, such as "
                f"{min(named)!r}. `clozeflow check CONFIG --posts` shows the ids."
            )
        find = functools.partial(_repeated, corpus, Repeats(questions, corpus.catalogue.spellings))
        if repeated := set().union(*self.data.map("Repeats", find, corpus.entries)):
            yield (
                f"{len(repeated):,} of {len(questions):,} evaluation questions also occur in "
                f"training, such as {questions[min(repeated)].text!r}. They make the accuracy look "
                "better than it is."
            )


def _repeated(corpus: Corpus, repeats: Repeats, entry: Entry) -> list[int]:
    shard = corpus.shard(entry)
    return repeats.within(shard.where(shard["trained"]))
