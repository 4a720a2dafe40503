"""What to train on the files that were found."""

import logging
from typing import NamedTuple

from clozeflow.first_config.encoder import Choice, choose_encoder, choose_reranker
from clozeflow.first_config.language import Language, language_of
from clozeflow.first_config.sample import Sample, sample_of
from corpora.errors import InputError
from corpora.kinds import lacks_spaces
from corpora.pages.files import is_page
from corpora.survey import Finding

# A wiki with a tag on a page or two has nothing to teach a tagger.
_ENOUGH_TAGGED, _ENOUGH_SHARE = 100, 0.2


class Plan(NamedTuple):
    models: list[str]
    models_note: str
    propose_entities: bool
    language: Language
    encoder: Choice
    reranker: Choice


def plan(findings: list[Finding], is_pretrained: bool, encoder: Choice | None = None) -> Plan:
    """`is_pretrained` is whether pretrained models are wanted, and `encoder` the user's choice."""
    kinds = {found.kind for found in findings}
    if not kinds & {"posts", "train"}:
        _warn(
            "None of these files holds posts or questions. Add some to the config before running."
        )
    samples = [_sample(found) for found in findings if found.kind == "posts"]
    language = language_of(text for seen in samples for text in seen.prose)
    has_tags = any(map(_has_tags, samples))
    note = ""
    if not has_tags and (tagged := sum(seen.tagged for seen in samples)):
        note = f'Only {tagged} of the posts have tags, which is too few for "tags".'
    lacks_names = not has_tags or any(seen.pages for seen in samples)
    # Names are told by their capitals, which German gives to every noun.
    lacks_names &= bool(samples) and "entities" not in kinds and language.setting != "german"
    if is_pretrained and samples:
        encoder, reranker = encoder or choose_encoder(language), choose_reranker(language)
    else:
        reranker = Choice(None, "It is left out because there are no posts." * is_pretrained)
    return Plan(
        models=["embeddings", "qa", "tags"] if has_tags else ["embeddings", "qa"],
        models_note=note,
        propose_entities=lacks_names,
        language=language,
        encoder=encoder or reranker,
        reranker=reranker,
    )


def _sample(found: Finding) -> Sample:
    seen = sample_of(found.source)
    if seen.unread:
        cause = f"{seen.unread.path}, line {seen.unread.line}: {seen.unread.reason.rstrip('.')}."
        if not seen.prose:
            raise InputError(
                f"{cause}\n{found.source.path} gives no post. Mend it, or leave it out."
            )
        # A table's empty rows and a chat's events are no news, but a whole file is.
        if seen.unread.fault == "malformed" or is_page(seen.unread.path):
            _warn(f"Not all is read. The first: {cause}")
    if lacks_spaces("\n".join(text[:500] for text in seen.prose[:20])):
        _warn(
            f"{found.source.path} is in a language that is written without spaces, and words are "
            "told apart by spaces. Split it into words first, with a segmenter for that language."
        )
    return seen


def _has_tags(seen: Sample) -> bool:
    return seen.has_tags_table or seen.tagged >= min(_ENOUGH_TAGGED, seen.posts * _ENOUGH_SHARE) > 0


def _warn(message: str) -> None:
    logging.getLogger("clozeflow").warning(message)
