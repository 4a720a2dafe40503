"""A small handbook, and the model that answers from it."""

import re
from collections import Counter

import numpy as np

from components.passages.cutting import with_heading
from components.passages.stored import use_texts
from corpora.markup.html import from_html
from corpora.markup.spans import with_title
from keras_models.answering.entities import EntityRanker
from keras_models.answering.model import Answerer
from keras_models.catalogue import Catalogue, Entity
from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.reranker import Reranker
from keras_models.retrieval.query_encoder import UNRELATED
from keras_models.retrieval.retriever import Retriever
from keras_models.retrieval.spelling import Wording
from tests.corpus import passages_of
from tests.tiny_encoder import write_encoder, write_reranker

_VAULT = """<h2 id="key-rotation">Key rotation</h2>
<p>The machine stands in a locked cellar under the old town hall, beside two humming generators,
and nobody but the night porter and his deputy may go down there without a written note.</p>
<p>Visitors wait upstairs, wear a badge, leave bags and umbrellas at reception, and never take
photographs of anything at all while walking along corridors or climbing stairs.</p>
<p>To rotate the signing keys, run:</p><pre>vault rotate \\\n  --all-keys</pre>
<h2>Tokens</h2><p>A vault token lasts 30 days.</p>"""
PAGES = {
    "time.md": ("Timesheets", "Everyone logs their hours in Unanet before noon.", "hr pay"),
    "chat.md": ("Chat", "Teams talk in Slack. Slack starts video calls with Zoom.", ""),
    "ops/secrets.md": ("Passwords", "Passwords belong in LastPass, never in Slack.", "ops safety"),
    "travel.md": ("Travel", "Book trains early, and keep each receipt.", "hr"),
    "design.md": ("Design", "Designers draw wireframes in Figma.", ""),
    "ops/vault.md": ("Vault", _VAULT, "ops"),
}
_ALSO_ASKED = "where what we scans images trivy many does gym gives discount on safe somewhere"
CATALOGUE = Catalogue(
    ["Unanet", "Slack", "Zoom", "LastPass", "Figma", Entity("trivy", description="Scans images.")]
)


def posts():
    return [
        with_title(title, from_html(text))._replace(
            id=name, thread=name, url=f"https://wiki.test/{name}", tags=tuple(tags.split())
        )
        for name, (title, text, tags) in PAGES.items()
    ]


def answerer_of(
    folder=None, quote=True, has_entities=True, adds_to_blanks=True, catalogue=CATALOGUE
):
    """With a `folder`, it has a tiny encoder and a tiny reranker."""
    table, uses = passages_of(posts(), CATALOGUE)
    encoder = reranker = of_passages = of_uses = entities = None
    if folder:
        # Each word gets a random vector, so texts are alike if they share words.
        texts = [*(post.text for post in posts()), *UNRELATED, _ALSO_ASKED]
        words = re.findall("[a-z]+", " ".join(texts).lower())
        encoder = SentenceEncoder.from_pretrained(
            write_encoder(folder / "encoder", words, width=128)
        )
        reranker = Reranker.from_pretrained(write_reranker(folder / "reranker", words))
        texts = map(with_heading, table["heading"].to_pylist(), table["text"].to_pylist())
        of_passages, of_uses = (
            encoder.encode(list(texts)),
            encoder.encode(use_texts(CATALOGUE, uses)),
        )
    counts = Counter(re.findall("[a-z]+", " ".join(post.text for post in posts()).lower()))
    wording = Wording(counts, {"pw": "passwords"})
    retriever = Retriever(table, encoder, of_passages, quote=quote, wording=wording)
    if has_entities:
        blanks = np.ones(len(CATALOGUE))
        entities = EntityRanker(retriever, catalogue, table, uses, of_uses, blanks, adds_to_blanks)
    return Answerer(retriever, entities, reranker)
