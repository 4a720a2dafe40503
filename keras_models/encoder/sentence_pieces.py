"""A BPE or unigram vocabulary as a model for SentencePiece, whose ops TF Serving links.

The numbers are the fields of sentencepiece_model.proto. Its generated classes come only with
the sentencepiece package, a second copy of the library that TensorFlow Text holds.
"""

import base64
import struct

from keras_models.encoder.architecture import Architecture

NUL = "\u0100"  # Stands for the byte 0, which no piece may hold.
_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_UNUSED = "\U0010ffff"
# A trie that holds nothing. With no map at all, SentencePiece prints a notice at every load.
_EMPTY_MAP = struct.pack("<II", 2048, 256 << 10) + bytes(2045)
# GPT-2 writes the bytes that are not printable as the characters from U+0100 on.
_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_TO_LATIN_1 = {256 + place: byte for place, byte in enumerate(_UNPRINTABLE) if byte}


def model_proto(architecture: Architecture) -> bytes:
    """A BPE model reads single words, with each byte as its character in Latin-1."""
    is_unigram = architecture.tokenizer == "Unigram"
    pieces: list[bytes] = []
    for piece, score in zip(architecture.vocabulary, architecture.scores, strict=True):
        if score is None:
            pieces.append(_piece(f"{_UNUSED}{len(pieces)}", 0, _CONTROL))
        else:
            kind = _UNKNOWN if piece == architecture.unknown_token else _NORMAL
            pieces.append(
                _piece(piece if is_unigram else piece.translate(_TO_LATIN_1), score, kind)
            )
    if not is_unigram:
        pieces.append(_piece(_UNUSED, 0, _UNKNOWN))  # Required, though every byte is known.
    trainer = _number(3, 1 if is_unigram else 2)
    normalizer = _message(2, base64.b64decode(architecture.character_map) or _EMPTY_MAP)
    # Whether to put a space first, to join runs of spaces, and to write them as ▁.
    normalizer += b"".join(_number(field, is_unigram) for field in (3, 4, 5))
    return b"".join([*pieces, _message(2, trainer), _message(3, normalizer)])


def _piece(text: str, score: float, kind: int) -> bytes:
    scored = struct.pack("<Bf", 2 << 3 | 5, score)
    return _message(1, _message(1, text.encode()) + scored + _number(3, kind))


def _number(field: int, value: int) -> bytes:
    return bytes([field << 3, value])


def _message(field: int, content: bytes) -> bytes:
    head, size = [field << 3 | 2], len(content)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + content
