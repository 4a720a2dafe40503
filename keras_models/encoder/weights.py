"""Reads a published safetensors file in the order of a `Transformer`'s weights."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from safetensors import safe_open

from keras_models.encoder.architecture import Architecture
from keras_models.encoder.pretrained import FIRST_POSITION

# Query, key, value, their merge, and the norm after it.
ATTENTION = {
    "bert": ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"],
    "mpnet": ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
}
FEED_FORWARD = ["intermediate.dense", "output.dense", "output.LayerNorm"]
MODERN_BLOCK = ["attn.Wqkv", "attn.Wo", "attn_norm", "mlp.Wi", "mlp.Wo", "mlp_norm"]

_Read = Callable[[str], np.ndarray]


def published_weights(
    path: Path, architecture: Architecture, is_reranker: bool
) -> Iterator[np.ndarray]:
    """Raises `KeyError` with the name of a weight that the file lacks."""
    with safe_open(path, "np") as file:
        names = {_usual(name, architecture.family): name for name in file.keys()}  # noqa: SIM118

        def read(name: str) -> np.ndarray:
            return file.get_tensor(names[name]).astype(np.float32, copy=False)

        if architecture.family == "modernbert":
            yield from _modern_bert(read, architecture)
        else:
            yield from _bert(read, architecture, is_reranker)


def _bert(read: _Read, architecture: Architecture, is_reranker: bool) -> Iterator[np.ndarray]:
    def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
        return read(f"{name}.weight").T, read(f"{name}.bias")

    family = architecture.family
    yield read("embeddings.word_embeddings.weight")[: architecture.token_count]
    positions = read("embeddings.position_embeddings.weight")[FIRST_POSITION[family] :]
    if family == "bert":
        # Every token has the first type, until the reranker adds the difference to a passage's.
        types = read("embeddings.token_type_embeddings.weight")
        positions = positions + types[0]
    yield positions[: architecture.max_tokens]
    yield from pair("embeddings.LayerNorm")
    if family == "mpnet":
        yield read("encoder.relative_attention_bias.weight")
    if is_reranker:
        yield from (types[1] - types[0], *pair("pooler.dense"), *pair("classifier"))
    for layer in range(architecture.layers):
        attention = [pair(f"encoder.layer.{layer}.attention.{n}") for n in ATTENTION[family]]
        for parts in zip(*attention[:3], strict=True):
            yield np.concatenate(parts, axis=-1)
        yield from (*attention[3], *attention[4])
        for name in FEED_FORWARD:
            yield from pair(f"encoder.layer.{layer}.{name}")


def _modern_bert(read: _Read, architecture: Architecture) -> Iterator[np.ndarray]:
    yield read("embeddings.tok_embeddings.weight")[: architecture.token_count]
    yield from (read("embeddings.norm.weight"), read("final_norm.weight"))
    for layer in range(architecture.layers):
        for name in MODERN_BLOCK:
            if (layer, name) != (0, "attn_norm"):
                yield read(f"layers.{layer}.{name}.weight").T


def _usual(name: str, family: str) -> str:
    """A weight's name without what a task's head or an early BERT adds to it."""
    name = name.removeprefix("model." if family == "modernbert" else f"{family}.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
