import re
import socket
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub
import pytest

from keras_models.encoder import repository
from keras_models.encoder.pretrained import describe, problem_with
from keras_models.encoder.settings import EncoderSettings, RerankerSettings
from tests.tiny_encoder import edit, write_encoder, write_reranker


def described(model, **settings):
    return describe(EncoderSettings(model=str(model), **settings))[0]


@pytest.fixture(params=["offline", "silent"])
def no_hub(request, tmp_path, monkeypatch):
    """The cache's folder. The hub accepts connections, and never answers."""
    constants = huggingface_hub.constants
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            huggingface_hub, "model_info", huggingface_hub.HfApi(address).model_info
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", request.param == "offline")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(repository, "HUB_SECONDS", 0.05)
        yield tmp_path


@pytest.mark.parametrize("revision", [None, "a" * 40])
def test_a_cached_model_works_without_the_hub_and_names_its_commit(no_hub, revision):
    cached = no_hub / "models--team--small"
    write_encoder(cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("a" * 40)
    assert described("team/small", revision=revision).revision == "a" * 40


def test_a_hub_out_of_reach_is_named_with_the_ways_out(no_hub):
    problem = problem_with("team/small")
    assert re.search("out of reach.*(timed out|offline)", problem)
    assert "remove [encoder]" in problem
    assert "remove [reranker]" in problem_with(RerankerSettings(model="team/small"))


def test_the_manuals_recipe_copies_every_file_that_is_read():
    page = (Path(__file__).parents[3] / "docs/answers.md").read_text()
    patterns = re.findall(r"--include '(.+?)'", page)
    for name in (*repository.SMALL_FILES, repository.WEIGHTS):
        assert any(fnmatch(name, pattern) for pattern in patterns)


def test_a_folders_revision_follows_its_files(tmp_path):
    before = described(write_encoder(tmp_path)).revision
    assert problem_with(str(tmp_path), before) is None
    write_encoder(tmp_path, ["another"])
    assert f"not {before}" in problem_with(str(tmp_path), before)


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"model_type": "roberta"}, "its architecture is roberta"),
        ("config.json", {"hidden_act": "relu"}, "its hidden_act is 'relu'"),
        ("config.json", {"hidden_size": None}, "missing or malformed"),
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}, "mean_tokens and cls_token"),
        ("tokenizer_config.json", {"cls_token": "<cls>"}, "lacks <cls>"),
        ("vocab.txt", None, "neither tokenizer.json nor vocab.txt"),
        ("modules.json", None, "modules.json is missing"),
        ("config.json", {"auto_map": {"AutoModel": "own.Model"}}, "its auto_map is"),
        ("adapter_config.json", {"r": 8}, "an adapter"),
        ("sentence_bert_config.json", {"tokenizer_args": {"a": 1}}, "its tokenizer_args is"),
        ("config_sentence_transformers.json", {"similarity_fn_name": "dot"}, "is 'dot'"),
        ("config_sentence_transformers.json", {"truncate_dim": 8}, "its truncate_dim is 8"),
        ("tokenizer_config.json", {"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapanese"),
        ("tokenizer_config.json", {"tokenize_chinese_chars": False}, "chinese_chars is False"),
        ("tokenizer_config.json", {"truncation_side": "left"}, "truncation_side is 'left'"),
        ("special_tokens_map.json", {"sep_token": "<end>"}, "lacks <end>"),
        ("model.safetensors", None, "no model.safetensors"),
    ],
)
def test_what_we_cannot_run_is_refused(tmp_path, file, change, cause):
    write_encoder(tmp_path)
    edit(tmp_path / file, **change) if change else (tmp_path / file).unlink()
    assert cause in problem_with(str(tmp_path))


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"norm_bias": True}, "its norm_bias is True"),
        ("config.json", {"layer_types": ["full_attention"] * 2}, "its layer_types is"),
        ("tokenizer.json", {"normalizer": {"type": "NFKC"}}, "normalizer is NFKC"),
        ("tokenizer.json", {"pre_tokenizer": {"type": "ByteLevel", "use_regex": False}}, "regex"),
        ("tokenizer.json", {"post_processor": None}, "post_processor is missing"),
        ("tokenizer.json", {"model": {"type": "WordLevel"}}, "its tokeniser is WordLevel"),
        ("tokenizer.json", {"added_tokens": [{"single_word": True}]}, "single_word is True"),
    ],
)
def test_a_modern_bert_that_we_would_not_match_is_refused(tmp_path, file, change, cause):
    assert problem_with(write_encoder(tmp_path, family="modernbert")) is None
    edit(tmp_path / file, **change)
    assert cause in problem_with(str(tmp_path))


def test_an_encoder_and_a_reranker_are_not_taken_for_each_other(tmp_path):
    encoder, reranker = write_encoder(tmp_path / "a"), write_reranker(tmp_path / "b")
    assert "it is a cross-encoder" in problem_with(reranker)
    assert "it is no cross-encoder" in problem_with(RerankerSettings(model=encoder))
    edit(tmp_path / "b/config.json", num_labels=3)
    assert "it gives 3 scores" in problem_with(RerankerSettings(model=reranker))


def test_prefixes_come_from_the_config_then_the_files_then_the_name(tmp_path):
    def prefixes(**settings):
        architecture = described(folder, **settings)
        return architecture.query_prefix, architecture.passage_prefix

    write_encoder(folder := tmp_path / "e5-small-v2")
    assert prefixes() == ("query: ", "passage: ")
    edit(folder / "config_sentence_transformers.json", prompts={"query": "q ", "document": "d "})
    assert prefixes() == ("q ", "d ")
    assert prefixes(query_prefix="") == ("", "d ")
