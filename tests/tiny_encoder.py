"""Generates models with random weights, laid out as sentence-transformers saves them."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

from keras_models.encoder.weights import ATTENTION, FEED_FORWARD, MODERN_BLOCK

WIDTH = 32
MAX_TOKENS = 64
_MARKS = {"bert": ["[PAD]", "[UNK]", "[CLS]", "[SEP]"], "mpnet": ["<s>", "<pad>", "</s>", "[UNK]"]}
_ENDS = {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}
# GPT-2's character for each byte.
_BYTES = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]


def write_encoder(
    folder, words=(), family="bert", pooling="mean_tokens", lower_case=True, width=WIDTH
):
    """Returns the folder's path. Texts that share `words` get alike vectors; others are spelt."""
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    modules = [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    edit(folder / "sentence_bert_config.json", max_seq_length=MAX_TOKENS)
    edit(folder / "1_Pooling/config.json", **{f"pooling_mode_{pooling}": True})
    if family == "modernbert":
        return _write_modern_bert(folder, words, width)
    return _write_bert(folder, words, family, lower_case, width, {})


def write_reranker(folder, words=()):
    """Returns the folder's path. Its scores mean nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    edit(folder / "config.json", architectures=["BertForSequenceClassification"], num_labels=1)
    edit(folder / "tokenizer_config.json", model_max_length=MAX_TOKENS)
    return _write_bert(folder, words, "bert", True, WIDTH, {"pooler.dense": WIDTH, "classifier": 1})


def edit(path, **changes):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))


def write_tokenizer(folder, model, normalizer, pre_tokenizer, added_tokens=()):
    steps = {"normalizer": normalizer, "pre_tokenizer": pre_tokenizer, "post_processor": _ENDS}
    edit(folder / "tokenizer.json", model=model, added_tokens=added_tokens, **steps)


class _Weights(dict):
    def __init__(self):
        self._random = np.random.default_rng(0)

    def add(self, name, shape, scale, centre=0.0):
        self[name] = self._random.normal(centre, scale, shape).astype(np.float32)

    def save(self, folder, family, width, **config):
        save_file(self, folder / "model.safetensors")
        sizes = {"hidden_size": width, "intermediate_size": width, "num_attention_heads": 2}
        config |= {"model_type": family, "max_position_embeddings": MAX_TOKENS + 2}
        edit(folder / "config.json", **sizes, **config)
        return str(folder)


def _write_bert(folder, words, family, lower_case, width, head):
    letters = string.ascii_letters + string.digits
    pieces = [*letters, *string.punctuation, *(f"##{letter}" for letter in letters)]
    vocabulary = list(dict.fromkeys([*_MARKS[family], *pieces, *words]))
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    edit(folder / "tokenizer_config.json", do_lower_case=lower_case)
    weights = _Weights()
    weights.add("embeddings.word_embeddings.weight", (len(vocabulary), width), 1)
    weights.add("embeddings.position_embeddings.weight", (MAX_TOKENS + 2, width), 0.1)
    if family == "bert":
        weights.add("embeddings.token_type_embeddings.weight", (2, width), 0.02)
    else:
        weights.add("encoder.relative_attention_bias.weight", (32, 2), 0.5)
    names = [f"attention.{name}" for name in ATTENTION[family]] + FEED_FORWARD
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.0.{name}" for name in names)]:
        if name.endswith("LayerNorm"):
            weights.add(f"{name}.weight", width, 0.02, centre=1)
        else:
            weights.add(f"{name}.weight", (width, width), 0.05 * WIDTH / width)
        weights.add(f"{name}.bias", width, 0.02)
    for name, outputs in head.items():
        weights.add(f"{name}.weight", (outputs, width), 0.2)
        weights.add(f"{name}.bias", outputs, 0.02)
    return weights.save(folder, family, width, num_hidden_layers=1)


def _write_modern_bert(folder, words, width):
    """Each ASCII word is merged from the left, with and without a space before it."""
    spelt = [space + word for space in ("Ġ", "") for word in words if word.isascii()]
    merges = {
        word[:n]: [word[: n - 1], word[n - 1]] for word in spelt for n in range(2, len(word) + 1)
    }
    vocabulary = {piece: n for n, piece in enumerate([*_MARKS["bert"], *_BYTES, *merges])}
    added = [{"id": len(vocabulary), "content": "    ", "normalized": True}]
    model = {"type": "BPE", "vocab": vocabulary, "merges": list(merges.values())}
    write_tokenizer(folder, model, {"type": "NFC"}, {"type": "ByteLevel"}, added)
    weights = _Weights()
    weights.add("embeddings.tok_embeddings.weight", (len(vocabulary) + 1, width), 1)
    blocks = [f"layers.{layer}.{name}" for layer in range(2) for name in MODERN_BLOCK]
    for name in ["embeddings.norm", "final_norm", *blocks]:
        if name.endswith("norm"):
            weights.add(f"{name}.weight", width, 0.02, centre=1)
        else:
            outputs = {"Wqkv": 3, "Wi": 2, "Wo": 1}[name.rpartition(".")[2]] * width
            weights.add(f"{name}.weight", (outputs, width), 0.05 * WIDTH / width)
    return weights.save(folder, "modernbert", width, num_hidden_layers=2, local_attention=8)
