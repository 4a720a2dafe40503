"""Reads a published tokeniser's files as transformers does, and refuses what we cannot match."""

from typing import Any

from keras_models.encoder.architecture import AddedToken
from keras_models.encoder.repository import Repository

# These classes take tokenizer.json as it is. The others put their own settings over it.
_PLAIN = ("PreTrainedTokenizer", "TokenizersBackend")
_CLASSES = (*_PLAIN, "BertTokenizer", "MPNetTokenizer", "XLMRobertaTokenizer", "")
_BERT_MARKS = {"cls": "[CLS]", "sep": "[SEP]", "unk": "[UNK]", "pad": "[PAD]", "mask": "[MASK]"}
_MPNET_MARKS = {"cls": "<s>", "sep": "</s>", "unk": "[UNK]", "pad": "<pad>", "mask": "<mask>"}


def tokenizer_of(files: Repository, family: str) -> dict[str, Any]:
    """The fields of `Architecture` that describe the tokeniser."""
    whole, stated = files.json("tokenizer.json"), files.json("tokenizer_config.json")
    if "added_tokens_decoder" not in stated:
        stated |= files.json("special_tokens_map.json")
    name = (stated.get("tokenizer_class") or "").removesuffix("Fast")
    if name not in _CLASSES:
        raise files.unsupported(f"its tokeniser is a {name}")
    files.expect(
        stated,
        truncation_side="right",
        padding_side="right",
        do_basic_tokenize=True,
        tokenize_chinese_chars=True,
        **dict.fromkeys(["never_split", "split_special_tokens", "auto_map"]),
    )
    usual = _MPNET_MARKS if family == "mpnet" else _BERT_MARKS
    marks = {role: _content(stated.get(f"{role}_token") or mark) for role, mark in usual.items()}
    kind = whole["model"].get("type") if whole else "WordPiece"
    if kind == "WordPiece":
        fields = _word_piece(files, whole, stated, name in _PLAIN, marks["unk"])
    elif kind == "BPE":
        files.expect(stated, add_prefix_space=False)
        fields = _byte_pairs(files, whole)
    elif kind == "Unigram":
        fields = _unigram(files, whole)
    else:
        raise files.unsupported(f"its tokeniser is {kind}")
    start, end = _ends(files, whole) if whole else (marks["cls"], marks["sep"])
    added = _added_tokens(files, whole, stated, fields["vocabulary"], list(marks.values()))
    if kind == "Unigram" and (token := next((t for t in added if t.normalized), None)):
        raise files.unsupported(f"its added token {token.content!r} is sought in normalised text")
    known = {*fields["vocabulary"], *(token.content for token in added), ""}
    if missing := {start, end, fields["unknown_token"]} - known:
        raise files.unsupported(f"its vocabulary lacks {min(missing)}")
    lowers = files.json("sentence_bert_config.json").get("do_lower_case", False)
    return fields | {
        "tokenizer": kind,
        "added_tokens": added,
        "start_token": start,
        "end_token": end,
        "lower_case": lowers or fields.get("lower_case", False),
        "strip_accents": fields.get("strip_accents", False),
    }


def _content(token: Any) -> Any:
    return token["content"] if isinstance(token, dict) else token


def _step(
    files: Repository, whole: dict[str, Any], name: str, *kinds: str | None, **usual: Any
) -> dict[str, Any]:
    """One step of tokenizer.json, which has to be of one of these kinds."""
    step = whole.get(name) or {}
    if step.get("type") not in kinds:
        raise files.unsupported(f"its tokeniser's {name} is {step.get('type', 'missing')}")
    files.expect(step, f"its {name}'s", **usual)
    return step


def _in_order(files: Repository, ids: dict[str, int]) -> list[str]:
    if sorted(ids.values()) != list(range(len(ids))):
        raise files.unsupported("its vocabulary's ids have gaps")
    return sorted(ids, key=ids.__getitem__)


def _word_piece(
    files: Repository, whole: dict[str, Any], stated: dict[str, Any], is_plain: bool, unknown: str
) -> dict[str, Any]:
    lower_case, strip_accents = stated.get("do_lower_case", True), stated.get("strip_accents")
    if whole:
        usual = {"clean_text": True, "handle_chinese_chars": True}
        normalizer = _step(files, whole, "normalizer", "BertNormalizer", **usual)
        _step(files, whole, "pre_tokenizer", "BertPreTokenizer")
        model = whole["model"]
        files.expect(model, continuing_subword_prefix="##", max_input_chars_per_word=100)
        vocabulary, unknown = _in_order(files, model["vocab"]), model["unk_token"]
        if is_plain:
            lower_case, strip_accents = normalizer["lowercase"], normalizer.get("strip_accents")
    elif (path := files.folder / "vocab.txt").is_file():
        vocabulary = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    else:
        raise files.unsupported("it has neither tokenizer.json nor vocab.txt")
    return {
        "vocabulary": vocabulary,
        "unknown_token": unknown,
        "lower_case": lower_case,
        "strip_accents": lower_case if strip_accents is None else strip_accents,
    }


def _byte_pairs(files: Repository, whole: dict[str, Any]) -> dict[str, Any]:
    normalizer = _step(files, whole, "normalizer", "NFC", None)
    _step(files, whole, "pre_tokenizer", "ByteLevel", add_prefix_space=False, use_regex=True)
    model = whole["model"]
    unused = ["dropout", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"]
    files.expect(model, **dict.fromkeys(unused))
    scores: dict[str, float] = {piece: 0 for piece in model["vocab"] if len(piece) == 1}
    if len(scores) < 243:  # The other 13 are in no UTF-8.
        raise files.unsupported("its vocabulary lacks some bytes")
    for rank, merge in enumerate(model["merges"], 1):
        scores.setdefault("".join(merge).replace(" ", ""), -rank)
    vocabulary = _in_order(files, model["vocab"])
    return {
        "vocabulary": vocabulary,
        "scores": [scores.get(piece) for piece in vocabulary],
        "unknown_token": "",
        "compose": bool(normalizer),
    }


def _unigram(files: Repository, whole: dict[str, Any]) -> dict[str, Any]:
    normalizer = _step(files, whole, "normalizer", "Precompiled")
    steps = _step(files, whole, "pre_tokenizer", "Sequence")["pretokenizers"]
    if (kinds := [step["type"] for step in steps]) != ["WhitespaceSplit", "Metaspace"]:
        raise files.unsupported(f"its tokeniser's pre_tokenizer is {' and '.join(kinds)}")
    files.expect(steps[1], replacement="▁", add_prefix_space=True, prepend_scheme="always")
    model = whole["model"]
    files.expect(model, byte_fallback=False)
    return {
        "vocabulary": [piece for piece, _ in model["vocab"]],
        "scores": [score for _, score in model["vocab"]],
        "unknown_token": model["vocab"][model["unk_id"]][0],
        "character_map": normalizer["precompiled_charsmap"],
    }


def _ends(files: Repository, whole: dict[str, Any]) -> tuple[str, str]:
    """The marks before and after a text."""
    kinds = "TemplateProcessing", "BertProcessing", "RobertaProcessing"
    step = _step(files, whole, "post_processor", *kinds)
    if "single" not in step:
        return step["cls"][0], step["sep"][0]
    marks = [part.get("SpecialToken", {}).get("id") for part in step["single"]]
    if list(map(bool, marks)) != [True, False, True]:
        raise files.unsupported("its tokeniser does not put one mark at each end of a text")
    return marks[0], marks[2]


def _added_tokens(
    files: Repository,
    whole: dict[str, Any],
    stated: dict[str, Any],
    vocabulary: list[str],
    marks: list[str],
) -> list[AddedToken]:
    """From the four places that list them, each later one overruling those before it."""
    more = stated.get("additional_special_tokens") or stated.get("extra_special_tokens") or []
    special = [*marks, *map(_content, more)]
    listed = [
        *(
            {"id": vocabulary.index(mark), "content": mark}
            for mark in special
            if mark in vocabulary
        ),
        *(
            {"id": place, "content": content, "normalized": content not in special}
            for content, place in files.json("added_tokens.json").items()
        ),
        *whole.get("added_tokens", []),
        *({"id": place} | token for place, token in stated.get("added_tokens_decoder", {}).items()),
    ]
    for token in listed:
        files.expect(token, "an added token's", single_word=False)
    return list({token["content"]: AddedToken(**token) for token in listed}.values())
