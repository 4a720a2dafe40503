"""Fills a memory network with a corpus's facts."""

import array
import logging

import numpy as np

from components.tasks.qa.facts import index_facts
from components.transform.transformed import Transformed
from corpora.errors import InputError
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.memory.index import KB_SLOTS, Index, Sentences, index, text_facts
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training.pools import Pools
from keras_models.qa.vocabulary import Vocabulary

TEXT_FACTS = 200_000
"""A corpus with more blanks is sampled, since each one's encoding is stored in the model."""

logger = logging.getLogger("clozeflow")


class Knowledge:
    """The facts that the settings' model reads, which are none unless it is a memory network.

    Attributes:
        entities, spellings: The corpus's, and then those that only the facts name, so that a
            question can be about an entity that the training text never mentions.
        relations: The facts' relations, by id.
    """

    def __init__(self, corpus: Transformed, settings: QASettings) -> None:
        self._subjects = len(corpus.entities)
        self.entities, self.spellings = corpus.entities, corpus.catalogue.spellings
        self.relations: list[str] = []
        self._kb: Index | None = None
        if "kb" in settings.memories:
            self._read(corpus, settings)

    def model(
        self, settings: QASettings, vocabulary: Vocabulary, counts: CountTables, pools: Pools
    ) -> ClozeModel:
        """An untrained model that holds the facts, if its settings read any."""
        sizes: dict[str, int] = {}
        if self._kb:
            sizes |= {"relations": len(self.relations), "subjects": self._subjects}
            sizes |= {"kb_slots": len(self._kb.keys)}
        if "text" in settings.memories:
            text, sentences = self._text(settings, counts, pools)
            sizes |= {"sentences": len(sentences.folds), "text_slots": len(text.keys)}
        model = ClozeModel.for_corpus(settings, vocabulary, counts, sizes)
        if "kb" in settings.memories:
            model.scorers["facts"].kb.store(self._kb)
        if "text" in settings.memories:
            model.scorers["facts"].text.store(text)
            model.scorers["facts"].text.store_sentences(sentences)
        return model

    def _read(self, corpus: Transformed, settings: QASettings) -> None:
        rows, self.relations, figures = index_facts(corpus.facts(), corpus.catalogue.answers)
        ids = {name: number for number, name in enumerate(corpus.entities, 1)}
        columns = holders, keys, values = [array.array("i") for _ in range(3)]
        for name, its_keys, its_values in rows:
            holders.extend([ids.setdefault(name, len(ids) + 1)] * len(its_keys))
            keys.extend(its_keys)
            values.extend(its_values)
        if not holders or min(holders) > self._subjects:
            raise InputError(
                f"None of the {figures['facts']:,} facts in data.facts joins an entity of the "
                f"training data to an answer, so {settings.model} has nothing to learn from.\n"
                "Check that the facts name entities as the questions' contexts and answers do."
            )
        slots = np.array(columns)[:, np.argsort(holders, kind="stable")]
        self._kb = index(slots[0], slots[1], slots[2], slots[1], len(ids))
        self.entities = list(ids)
        new = (name for name in self.entities[self._subjects :] if name not in self.spellings)
        self.spellings = self.spellings | {name: name for name in new}
        if figures["without_answer"]:
            logger.warning(
                f"{figures['without_answer']:,} of the {figures['facts']:,} facts name no answer, "
                "and are not used. data.entities lists the answers."
            )
        if figures["over_limit"]:
            logger.warning(
                f"{figures['over_limit']:,} facts are past their entity's limit of {KB_SLOTS:,}, "
                "and are found only from their other end."
            )

    def _text(
        self, settings: QASettings, counts: CountTables, pools: Pools
    ) -> tuple[Index, Sentences]:
        blanks = int(counts.examples.sum())
        if blanks > TEXT_FACTS:
            logger.info(f"The text memory holds about {TEXT_FACTS:,} of the {blanks:,} blanks.")
        text, sentences = text_facts(pools(), TEXT_FACTS / blanks, len(self.entities))
        if not len(text.keys):
            raise InputError(
                f"No training blank has a tag or another entity beside it, so {settings.model} "
                'has no text to remember.\nGive the data tags, or set qa.model = "bigru".'
            )
        return text, sentences
