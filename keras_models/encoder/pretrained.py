"""Reads what a published model says about itself, and refuses what we cannot run."""

import re
from typing import Any

from keras_models.encoder.architecture import Architecture
from keras_models.encoder.repository import EncoderError, Repository
from keras_models.encoder.settings import EncoderSettings, PretrainedSettings
from keras_models.encoder.tokenizer_files import tokenizer_of

FIRST_POSITION = {"bert": 0, "mpnet": 2, "modernbert": 0}
# Attention grows with the square of the length: 8,192 tokens would need 3 GB for each tensor.
MOST_TOKENS = 2048
_LAYER_TYPES = ("full_attention", "sliding_attention")
# With these, sentence-transformers changes what the other files say.
_OVERRIDES = (
    *("model_args", "config_args", "tokenizer_args", "tokenizer_name_or_path"),
    *("model_kwargs", "config_kwargs", "processor_kwargs", "processing_kwargs"),
)
_POOLINGS = {
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",  # The same direction, and we keep only that.
    "cls_token": "cls",
    "max_tokens": "max",
}
# These families state their prefixes on their pages, and in none of their files.
_PREFIXES = {
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"\bbge-\w+-en": ("Represent this sentence for searching relevant passages: ", ""),
}


def problem_with(model: str | PretrainedSettings, revision: str | None = None) -> str | None:
    """Why this model cannot be used, or None if it can. It downloads no weights."""
    settings = EncoderSettings(model=model, revision=revision) if isinstance(model, str) else model
    try:
        describe(settings)
    except EncoderError as error:
        return str(error)
    return None


def describe(settings: PretrainedSettings) -> tuple[Architecture, Repository]:
    """The model's architecture and its files. Raises `EncoderError`."""
    files = Repository(settings)
    try:
        architecture = _architecture(files, settings)
    except EncoderError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise files.unsupported(f"a setting is missing or malformed ({cause})") from None
    files.check_weights()
    return architecture, files


def _architecture(files: Repository, settings: PretrainedSettings) -> Architecture:
    config = files.json("config.json")
    if not config:
        raise files.unsupported("it has no config.json")
    family = config.get("model_type")
    if family not in FIRST_POSITION:
        raise files.unsupported(f"its architecture is {family}")
    files.expect(config, is_decoder=False, auto_map=None, quantization_config=None)
    if files.json("adapter_config.json"):
        raise files.unsupported("it has an adapter, which is not merged into its weights")
    sentence = files.json("sentence_bert_config.json")
    files.expect(sentence, **dict.fromkeys(_OVERRIDES))
    if isinstance(settings, EncoderSettings):
        head = _encoder(files, config, settings)
    else:
        head = _reranker(files, config)
    positions = config["max_position_embeddings"] - FIRST_POSITION[family]
    stated = sentence.get("max_seq_length") or files.json("tokenizer_config.json").get(
        "model_max_length"
    )
    architecture = Architecture(
        model=files.model,
        revision=files.revision,
        family=family,
        width=config["hidden_size"],
        inner_width=config["intermediate_size"],
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        max_tokens=min(stated or positions, positions, MOST_TOKENS),
        **(_modern_bert if family == "modernbert" else _bert)(files, config),
        **tokenizer_of(files, family),
        **head,
    )
    if settings.section == "reranker" and architecture.tokenizer != "WordPiece":
        raise files.unsupported("its tokeniser is not WordPiece")
    return architecture


def _bert(files: Repository, config: dict[str, Any]) -> dict[str, Any]:
    files.expect(config, hidden_act="gelu", position_embedding_type="absolute")
    return {"epsilon": config.get("layer_norm_eps", 1e-12)}


def _modern_bert(files: Repository, config: dict[str, Any]) -> dict[str, Any]:
    every, layers = config.get("global_attn_every_n_layers", 3), config["num_hidden_layers"]
    files.expect(
        config,
        hidden_activation="gelu",
        layer_types=[_LAYER_TYPES[layer % every > 0] for layer in range(layers)],
        **dict.fromkeys(["attention_bias", "mlp_bias", "norm_bias", "rope_scaling", "is_causal"]),
    )
    overall = config.get("global_rope_theta", 160_000)
    bases = [overall, config.get("local_rope_theta", 10_000) or overall]
    if ropes := config.get("rope_parameters"):
        for kind in _LAYER_TYPES:
            files.expect(ropes[kind], rope_type="default")
        bases = [ropes[kind]["rope_theta"] for kind in _LAYER_TYPES]
    return {
        "epsilon": config.get("norm_eps", 1e-5),
        "rotary_bases": bases,
        "global_every": every,
        "reach": config.get("local_attention", 128) // 2,
    }


def _classifies(config: dict[str, Any]) -> bool:
    names = config.get("architectures") or []
    return any(name.endswith("ForSequenceClassification") for name in names)


def _modules(files: Repository, *known: str) -> dict[str, str]:
    """The folder of each of sentence-transformers' modules, by its kind."""
    modules = {m["type"].rpartition(".")[2]: m["path"] for m in files.json("modules.json")}
    if unknown := modules.keys() - {"Transformer", *known}:
        raise files.unsupported(f"it has a {min(unknown)} module")
    if modules.get("Transformer"):
        raise files.unsupported(f"its transformer is in the folder {modules['Transformer']}")
    return modules


def _reranker(files: Repository, config: dict[str, Any]) -> dict[str, Any]:
    if not _classifies(config):
        raise files.unsupported("it is no cross-encoder")
    files.expect(config, model_type="bert", type_vocab_size=2)
    if (scores := len(config.get("id2label", [])) or config.get("num_labels", 2)) != 1:
        raise files.unsupported(f"it gives {scores} scores")
    _modules(files)
    files.expect(files.json("config_sentence_transformers.json"), default_prompt_name=None)
    return {"pooling": "cls"}


def _encoder(
    files: Repository, config: dict[str, Any], settings: EncoderSettings
) -> dict[str, Any]:
    modules = _modules(files, "Pooling", "Normalize")
    if _classifies(config) and "Pooling" not in modules:
        raise files.unsupported("it is a cross-encoder or a classifier, which gives no vectors")
    if not modules and files.json("sentence_bert_config.json"):
        raise files.error("its modules.json is missing", "Copy all of the model's JSON files")
    stated = files.json("config_sentence_transformers.json")
    files.expect(stated, model_type="SentenceTransformer", truncate_dim=None)
    if stated.get("similarity_fn_name") and "Normalize" not in modules:
        files.expect(stated, similarity_fn_name="cosine")
    query, passage = _prefixes(files, config)
    return {
        "pooling": _pooling(files, modules["Pooling"]) if "Pooling" in modules else "mean",
        "query_prefix": query if settings.query_prefix is None else settings.query_prefix,
        "passage_prefix": passage if settings.passage_prefix is None else settings.passage_prefix,
    }


def _pooling(files: Repository, folder: str) -> str:
    pooling = files.json(f"{folder}/config.json")
    modes = [
        key.removeprefix("pooling_mode_")
        for key, chosen in pooling.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    mode = pooling.get("pooling_mode") or " and ".join(modes)
    mode = _POOLINGS.get(mode, mode)
    if mode not in _POOLINGS.values():
        raise files.unsupported(f"its pooling is {mode or 'not stated'}")
    if not pooling.get("include_prompt", True):
        raise files.unsupported("its pooling leaves out the prefix")
    return mode


def _prefixes(files: Repository, config: dict[str, Any]) -> tuple[str, str]:
    stated = files.json("config_sentence_transformers.json")
    prompts = stated.get("prompts") or {}
    if any(prompts.values()):
        default = prompts.get(stated.get("default_prompt_name"), "")
        passages = (prompts[key] for key in ("document", "passage", "corpus") if prompts.get(key))
        return prompts.get("query") or default, next(passages, default)
    names = f"{files.model} {config.get('_name_or_path', '')}".lower()
    return next((pair for name, pair in _PREFIXES.items() if re.search(name, names)), ("", ""))
