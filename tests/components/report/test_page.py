import base64
import tomllib
from xml.etree import ElementTree

from components.report import charts
from components.report.page import to_toml


def test_the_config_reads_back():
    config = {
        "data": {
            "posts": [{"path": 'C:\\my "posts" 😀.csv', "text": None}],
            "questions": {"train": ["a", "b"]},
        },
        "seed": 0,
        "gate": {"tolerance": 1e-05, "min_accuracy": None, "on": True},
    }
    read = tomllib.loads(to_toml(config))
    del config["data"]["posts"][0]["text"], config["gate"]["min_accuracy"]
    assert read == config


def test_names_on_the_map_stay_text():
    names = ["<b>&", "$a_$", "日本語", "bell\x07"]
    points = [{"name": name, "type": "", "x": i, "y": i} for i, name in enumerate(names)]
    svg = ElementTree.fromstring(base64.b64decode(charts.answer_map(points).split(",")[1]))
    shown = [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert shown == ["<b>&", "$a_$", "日本語", "bell"]


def test_a_curve_needs_two_points_that_are_numbers():
    history = [
        {"epoch": 1, "loss": 2.0, "accuracy": float("nan"), "seconds": 3.0},
        {"epoch": 2, "loss": 1.0, "accuracy": 0.5, "seconds": 3.0},
    ]
    assert list(charts.curves(history)) == ["loss"]
