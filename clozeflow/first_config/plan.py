"""What to train on the files that were found."""

import logging
from typing import NamedTuple

from clozeflow.first_config import encoder
from clozeflow.first_config.sample import Sample, sample_of
from corpora.errors import InputError
from corpora.kinds import lacks_spaces
from corpora.pages.files import is_page
from corpora.survey import Finding
from serving import startup

# A wiki with a tag on a page or two has nothing to teach a tagger.
_ENOUGH_TAGGED, _ENOUGH_SHARE = 100, 0.2


class Plan(NamedTuple):
    models: list[str]
    models_note: str
    propose_entities: bool
    encoder: encoder.Choice


def plan(findings: list[Finding], with_encoder: bool) -> Plan:
    kinds = {found.kind for found in findings}
    if not kinds & {"posts", "train"}:
        _warn(
            "None of these files holds posts or questions. Add some to the config before running."
        )
    samples = [_sample(found) for found in findings if found.kind == "posts"]
    if samples and not kinds & {"entities", "train", "eval"} and not any(map(_has_names, samples)):
        note = 'No names were found in the text. For "qa", add it here, with a list of entities.'
        return Plan(["embeddings"], note, False, encoder.Choice(None, "Word vectors need none."))
    has_tags = any(map(_has_tags, samples))
    note = ""
    if not has_tags and (tagged := sum(seen.tagged for seen in samples)):
        note = f'Only {tagged} of the posts have tags, which is too few for "tags".'
    lacks_names = not has_tags or any(seen.pages for seen in samples)
    if not with_encoder:
        choice = encoder.Choice(None, "")
    elif not samples:
        choice = encoder.Choice(None, "It is left out because there are no posts to encode.")
    else:
        choice = encoder.choose(sum(seen.characters for seen in samples))
    return Plan(
        models=["embeddings", "qa", "tags"] if has_tags else ["embeddings", "qa"],
        models_note=note,
        propose_entities=bool(samples) and lacks_names and "entities" not in kinds,
        encoder=choice,
    )


def _sample(found: Finding) -> Sample:
    seen = sample_of(found.source, encoder.MAX_FOR_LARGE)
    if seen.unread:
        cause = f"{seen.unread.path}, line {seen.unread.line}: {seen.unread.reason.rstrip('.')}."
        if not seen.first:
            raise InputError(
                f"{cause}\n{found.source.path} gives no post. Mend it, or leave it out."
            )
        # A table's empty rows and a chat's events are no news, but a whole file is.
        if seen.unread.fault == "malformed" or is_page(seen.unread.path):
            _warn(f"Not all is read. The first: {cause}")
    if lacks_spaces("\n".join(post.text[:500] for post in seen.first[:20])):
        _warn(
            f"{found.source.path} is in a language that is written without spaces, and words are "
            "told apart by spaces. Split it into words first, with a segmenter for that language."
        )
    return seen


def _has_names(seen: Sample) -> bool:
    """Text that was put into lower case, as for word vectors, no longer shows its names."""
    if seen.tagged or seen.linking or seen.has_tags_table:
        return True
    is_as_written = any(post.marked or post.text != post.text.lower() for post in seen.first)
    if not is_as_written:
        return False
    startup.tensorflow()  # For the tokeniser. Most data never gets this far.
    from components.corpus.shard import Shard
    from components.entities.proposing import rank

    return bool(rank(Shard.of(seen.first)))


def _has_tags(seen: Sample) -> bool:
    return seen.has_tags_table or seen.tagged >= min(_ENOUGH_TAGGED, seen.posts * _ENOUGH_SHARE) > 0


def _warn(message: str) -> None:
    logging.getLogger("clozeflow").warning(message)
