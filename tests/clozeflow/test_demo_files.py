import json
import tomllib

from clozeflow.demo import showcase
from clozeflow.demo.files import QUESTIONS, config_text, is_demo_config, write_demo
from keras_models.encoder.settings import GRANITE, RERANKER, SMALL
from tfx_pipeline.config_file import load_config

SOURCE = '''
class TeaKettle:
    """Boils water.

    Faster than a :class:`~kitchen.pots.SaucePan`.

    >>> TeaKettle().boil()

    See Also
    --------
    pots.SaucePan : Holds soup.
    """

    def pour(self):
        """Pour into a SaucePan."""

class SaucePan:
    """Holds soup."""

class Spoon:
    """An ordinary word."""

class Dense:
    """An ordinary word that newcomers ask about."""
'''


def test_docstrings_become_ordinary_input_files(tmp_path, monkeypatch):
    (tmp_path / "kitchen").mkdir()
    (tmp_path / "kitchen/__init__.py").write_text("raise ImportError")
    (tmp_path / "kitchen/pots.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    config = load_config(write_demo(tmp_path / "demo", ["kitchen"]))

    def lines(name):
        return (tmp_path / "demo/data" / name).read_text().splitlines()

    assert config.output == str(tmp_path / "demo")
    assert lines("entities.txt") == ["TeaKettle", "SaucePan", "Dense"]
    assert lines("see-also.txt") == ["TeaKettle SaucePan"]
    posts = list(map(json.loads, lines("posts.jsonl")))
    assert [post["title"] for post in posts] == ["TeaKettle", "SaucePan", "Spoon", "Dense"]
    assert posts[0] == {
        "id": "kitchen.pots.TeaKettle",
        "title": "TeaKettle",
        "text": "Boils water.\nFaster than a SaucePan.",
        "tags": ["kitchen.pots"],
    }

    (tmp_path / "demo/data/entities.txt").write_text("Spoon\n")
    (tmp_path / "kitchen/pots.py").write_text(SOURCE.replace("Holds soup", "Holds stew"))
    write_demo(tmp_path / "demo", ["kitchen"])
    assert (lines("entities.txt"), "Holds stew" in lines("posts.jsonl")[1]) == (["Spoon"], True)


def test_what_the_demo_shows_is_among_the_questions_that_it_is_measured_on():
    measured = {json.loads(line)["question"] for line in QUESTIONS.read_text().splitlines()}
    assert set(showcase.QUESTIONS) < measured


def test_only_an_untouched_config_is_the_demos():
    for models in [(None, None), (SMALL, None), (GRANITE, RERANKER)]:
        text = config_text(*models)
        assert is_demo_config(text.encode())
        assert not is_demo_config(text.replace("dim = 100", "dim = 50").encode())
    assert load_config(tomllib.loads(text)).reranker.model == RERANKER
