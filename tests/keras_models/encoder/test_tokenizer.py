import pytest
import tensorflow as tf

from keras_models.encoder.pretrained import describe
from keras_models.encoder.settings import EncoderSettings
from keras_models.encoder.tokenizer import Tokenizer
from tests.tiny_encoder import edit, write_encoder, write_tokenizer

WORDS = ["build", "##s", "scala", "cafe", "straße", "…"]


def described(folder):
    return describe(EncoderSettings(model=str(folder)))[0]


def spelt(architecture, ids, lengths):
    names = dict(enumerate(architecture.vocabulary))
    names |= {token.id: token.content for token in architecture.added_tokens}
    rows = zip(ids.numpy(), lengths.numpy(), strict=True)
    return [" ".join(names[i] for i in row[:length]) for row, length in rows]


def pieces(folder, *texts, prefix="", max_tokens=64):
    """Each text's pieces, without the marks at its ends."""
    architecture = described(folder)
    ids, lengths = Tokenizer(architecture)(tf.constant(texts), prefix, max_tokens)
    return spelt(architecture, ids[:, 1:], lengths - 2)


def test_text_is_cut_into_pieces_as_bert_does(tmp_path):
    write_encoder(tmp_path, WORDS)
    assert pieces(tmp_path, "Builds CAFÉ, Stra\u00adße … 中", "") == [
        "build ##s cafe , straße … [UNK]",
        "",
    ]
    assert pieces(tmp_path, "scala " * 100_000, prefix="q ", max_tokens=4) == ["q scala"]


def test_a_cased_model_keeps_capitals(tmp_path):
    write_encoder(tmp_path, WORDS, lower_case=False)
    assert pieces(tmp_path, "scala Ab café") == ["scala A ##b [UNK]"]


@pytest.mark.parametrize(
    ("name", "expected"), [("PreTrainedTokenizerFast", "A ##b"), ("BertTokenizer", "a ##b")]
)
def test_the_class_says_whether_the_normaliser_of_tokenizer_json_holds(tmp_path, name, expected):
    vocabulary = {piece: n for n, piece in enumerate(described(write_encoder(tmp_path)).vocabulary)}
    write_tokenizer(
        tmp_path,
        {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"},
        {"type": "BertNormalizer", "lowercase": False},
        {"type": "BertPreTokenizer"},
    )
    edit(tmp_path / "tokenizer_config.json", tokenizer_class=name)
    assert pieces(tmp_path, "Ab") == [expected]


def test_added_tokens_are_whole_wherever_they_stand(tmp_path):
    count = described(write_encoder(tmp_path, WORDS)).token_count
    edit(tmp_path / "added_tokens.json", **{"C++": count, "C++11": count + 1})
    assert pieces(tmp_path, "xc++11 C++s", "", "a[SEP]b [sep]") == [
        "x C++11 C++ s",
        "",
        "a [SEP] b [ s ##e ##p ]",
    ]


def test_byte_pairs_keep_spaces_and_line_breaks(tmp_path):
    write_encoder(tmp_path, ["if", "it"], "modernbert")
    # Ġ is a space, Ċ a line break and Ā the byte 0. é has two bytes. Four spaces are one token.
    assert pieces(tmp_path, " if  it's\n", "if\n\n     it\0", "e\u0301 1") == [
        "if Ġ Ġit ' s",
        "if Ċ Ċ      Ġit Ā",
        "Ã © Ġ 1",
    ]


def test_unigram_takes_the_likeliest_cut(tmp_path):
    write_encoder(tmp_path)
    marks = [[mark, 0] for mark in ("[PAD]", "[UNK]", "[CLS]", "[SEP]")]
    vocabulary = [*marks, ["▁", -1], ["▁ab", -2], ["c", -5], ["▁a", -3], ["bc", -3]]
    steps = [{"type": "WhitespaceSplit"}, {"type": "Metaspace"}]
    write_tokenizer(
        tmp_path,
        {"type": "Unigram", "vocab": vocabulary, "unk_id": 1},
        {"type": "Precompiled", "precompiled_charsmap": ""},
        {"type": "Sequence", "pretokenizers": steps},
    )
    # ▁a + bc scores -6, and ▁ab + c scores -7.
    assert pieces(tmp_path, " abc  ab xyz") == ["▁a bc ▁ab ▁ [UNK]"]


def test_a_long_pair_loses_the_end_of_its_longer_text(tmp_path):
    architecture = described(write_encoder(tmp_path))
    firsts = tf.constant(["a", "a", "a b c d e f", "a b c d", ""])
    seconds = tf.constant(["x", "u v w x y z", "x", "w x y z", ""])
    ids, lengths, borders = Tokenizer(architecture).pairs(firsts, seconds, 8)
    assert spelt(architecture, ids, lengths) == [
        "[CLS] a [SEP] x [SEP]",
        "[CLS] a [SEP] u v w x [SEP]",
        "[CLS] a b c d [SEP] x [SEP]",
        "[CLS] a b [SEP] w x y [SEP]",
        "[CLS] [SEP] [SEP]",
    ]
    assert borders.numpy().tolist() == [3, 3, 6, 4, 2]
