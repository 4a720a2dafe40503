"""The tagger's exam: posts with the tags that people gave them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from components.evaluator.exam import Exam, Figures, SavedModel
from components.evaluator.grouping import calibration_error, frequency_band
from components.evaluator.intervals import mean, share_figures
from components.evaluator.predictions import Predictions, Row
from corpora import read
from corpora.errors import InputError
from corpora.records import Post
from corpora.rejects import strict
from corpora.source import Source
from keras_models.tags.settings import READ_BYTES

_SHOWN, _SHOWN_CHARACTERS = 15, 200


def as_example(post: Post) -> Row:
    return {"text": post.text[:READ_BYTES], "tags": sorted(set(post.tags))}


class TagsExam(Exam):
    """A post with n tags earns the share of them that are among the model's first n.

    That is known as R-precision. Unlike precision at 1 it falls when a model loses any one tag
    of a post, and unlike recall at 5 it tells models apart where there are only a few tags.
    """

    features = {"text": "", "tags": [], "trained_on": 0.0}
    unit = "posts"
    names_are = "tags"
    score_name = "tag_accuracy"

    def mark(self, model: SavedModel, examples: Sequence[Row]) -> list[Row]:
        uses = dict(zip(self.names(model), model.variable("uses").tolist(), strict=True))
        synonyms = dict(np.reshape([n.decode() for n in model.variable("synonyms")], (-1, 2)))
        marks = []
        for row, given in zip(examples, model.call("explain", examples), strict=True):
            own = {synonyms.get(tag, tag) for tag in row["tags"]}
            hits = [tag in own for tag in given["tags"]]
            chosen = [tag for tag, yes in zip(given["tags"], given["chosen"], strict=True) if yes]
            marks.append(
                {
                    "points": float(np.mean(hits[: len(own)])),
                    "suggested": given["tags"],
                    "probabilities": given["probabilities"],
                    "hits": hits,
                    "chosen": chosen,
                    "tag_count": len(own),
                    "unknown": len(own - uses.keys()),
                    "rarest": min(uses.get(tag, 0) for tag in own),
                }
            )
        return marks

    def figures(self, predictions: Predictions) -> Figures:
        if not predictions:
            return {"count": 0, "tag_accuracy": 0.0}
        hits, probabilities = (np.array([*predictions[key]]) for key in ("hits", "probabilities"))
        chosen, tags = np.array([*map(len, predictions["chosen"])]), predictions["tag_count"]
        right = hits[np.arange(hits.shape[1]) < chosen[:, None]].sum()
        return {
            "count": len(predictions),
            "tag_accuracy": mean(predictions["points"]),
            **share_figures("precision_at_1", hits[:, 0]),
            "recall_at_5": mean(hits[:, :5].sum(axis=1) / tags),
            "chosen_precision": float(right / max(chosen.sum(), 1)),
            "chosen_recall": float(right / tags.sum()),
            "chosen_f1": float(2 * right / (chosen.sum() + tags.sum())),
            "unknown_tags": float(predictions["unknown"].sum() / tags.sum()),
            "first_probability": mean(probabilities[:, 0]),
            "calibration_error": calibration_error(probabilities[:, 0], hits[:, 0]),
        }

    def slices(self, predictions: Predictions) -> dict[str, np.ndarray]:
        fifth = np.array([min(int(5 * own[0]), 4) for own in predictions["probabilities"]], int)
        return {
            "rarest_tag": frequency_band(predictions["rarest"].astype(int)),
            "first_probability": np.array([f"{20 * n}-{20 * n + 20}%" for n in range(5)])[fifth],
        }

    def chance(self, predictions: Predictions) -> float:
        """The score of always giving the commonest tags."""
        counts = Counter(tag for own in predictions["tags"] for tag in own)
        commonest = [tag for tag, _ in counts.most_common(10)]
        return mean(np.array([np.isin(commonest[: len(t)], t).mean() for t in predictions["tags"]]))

    def summary(self, predictions: Predictions, figures: Figures) -> str:
        return (
            f"tag accuracy {figures['tag_accuracy']:.1%} on {len(predictions):,} posts "
            f"(precision at 1: {figures['precision_at_1']:.1%}; "
            f"recall at 5: {figures['recall_at_5']:.1%})"
        )

    def warnings(self, predictions: Predictions) -> list[str]:
        if not predictions["trained_on"].any():
            return []
        return [
            "Too few posts have tags to hold some out, so the tagger is scored on the posts that "
            "it learnt from. New posts will score lower."
        ]

    def findings(self, model: SavedModel, predictions: Predictions) -> dict[str, Any]:
        """How the commonest tags fare, and the surest suggestions that a post does not have."""
        rows = list(predictions.rows())
        had = Counter(tag for row in rows for tag in row["tags"])
        chosen = Counter(tag for row in rows for tag in row["chosen"])
        right = Counter(tag for row in rows for tag in row["chosen"] if tag in row["tags"])
        wrong = [row for row in rows if row["chosen"] and not row["hits"][0]]
        wrong.sort(key=lambda row: -row["probabilities"][0])
        return {
            "by_tag": [
                {"tag": tag, "posts": count, "chosen": chosen[tag], "right": right[tag]}
                for tag, count in had.most_common(_SHOWN)
            ],
            "mistakes": [
                {"text": _opening(row), "tags": row["tags"], "given": row["suggested"][0]}
                | {"probability": row["probabilities"][0]}
                for row in wrong[:_SHOWN]
            ],
        }

    def names(self, model: SavedModel) -> list[str]:
        return [tag.decode() for tag in model.variable("tags")]

    def describe(self, row: Row) -> tuple[str, str, str]:
        return _opening(row), " ".join(row["tags"]), " ".join(row["suggested"][: row["tag_count"]])

    def read(self, kind: str, source: Source) -> Iterator[Row]:
        records = (record for shard in read.shards(source) for record in read.read_posts(shard))
        posts, tags = [], dict[str, list[str]]()
        for record in strict(records):
            if not isinstance(record, Post):
                tags.setdefault(record.thread, []).extend(record.tags)
            elif not (record.is_reply or record.is_definition):
                posts.append(record)
        joined = (post._replace(tags=(*post.tags, *tags.get(post.thread, ()))) for post in posts)
        tagged = [post for post in joined if post.tags and post.text.strip()]
        if posts and not tagged:
            raise InputError(
                f"{source.path}: none of its posts has tags.\nGive it a column named tags, or "
                "use `clozeflow tag MODEL --file FILE` to have them tagged."
            )
        if left := len(posts) - len(tagged):
            logging.getLogger("clozeflow").warning(
                f"{source.path}: left out {left:,} of {len(posts):,} posts, which have no tags."
            )
        return map(as_example, tagged)


def _opening(example: Row) -> str:
    text = " ".join(example["text"].split())
    return text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
