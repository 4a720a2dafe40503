"""The peer of `speed`. For each line read, it answers the questions and prints the mean seconds."""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer

_PASSAGES, _SENTENCES, _PAIR_TOKENS, _BATCH = 6, 8, 192, 4


class Peer:
    """Searches by meaning and by words. It reranks six passages, and then the best's sentences."""

    def __init__(self, folder: Path) -> None:
        texts = json.loads((folder / "texts.json").read_text())
        self.questions, self._passages = texts["questions"], texts["passages"]
        self._encoder = SentenceTransformer(texts["encoder"]).float()
        self._reranker = CrossEncoder(texts["reranker"], max_length=_PAIR_TOKENS)
        self._vectors, self._words = np.load(folder / "vectors.npy"), TfidfVectorizer()
        self._index = self._words.fit_transform(self._passages).T.tocsr()

    def ask(self, question: str) -> str:
        scores = self._vectors @ self._encoder.encode(question, show_progress_bar=False)
        scores += (self._words.transform([question]) @ self._index).toarray()[0] / 4
        best = self._reranked(
            question, [self._passages[i] for i in np.argsort(-scores)[:_PASSAGES]]
        )
        sentences = re.split(r"(?<=[.!?])\s+", best[0])
        return self._reranked(question, sentences[:_SENTENCES])[0]

    def _reranked(self, question: str, texts: list[str]) -> list[str]:
        texts = sorted(texts, key=len)  # Small batches of like lengths waste little on padding.
        pairs = [(question, text) for text in texts]
        logits = self._reranker.predict(pairs, batch_size=_BATCH, show_progress_bar=False)
        return [texts[i] for i in np.argsort(-logits)]


if __name__ == "__main__":
    peer = Peer(Path(sys.argv[1]))
    for _ in sys.stdin:
        started = time.perf_counter()
        for question in peer.questions:
            peer.ask(question)
        print((time.perf_counter() - started) / len(peer.questions), flush=True)
