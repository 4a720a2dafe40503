import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from clozeflow.commands.vectors import export, synonyms
from corpora.errors import InputError
from serving import embeddings, given_synonyms

# Each word's angle, in radians. The last two are from the lexicon.
ANGLES = {
    **{"naïve": 0, "c#": 0.6, "csharp": 0.61, "aws": 1.2, "azure": 1.35, "cloud": 1.52},
    **{"v1": 2, "v2": 2.01, "pod": 2.6, "pod-name": 2.61, "x" * 200_000: 3.3, "a b": 4},
    **{"settee": 5, "divan": 5.01},
}
VECTORS = np.float32([[np.cos(angle), np.sin(angle)] for angle in ANGLES.values()])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    embeddings.export(list(ANGLES), VECTORS, folder)
    lexicon = [("sofa", "couch"), ("#1", "a,b=>c\\"), ("and", "&"), ("vs", "visual-studio")]
    given_synonyms.write(given_synonyms.Given(lexicon, [("Visual Studio", "vs")], 12), folder)
    return folder


def test_export_writes_what_gensim_loads(model, tmp_path, capsys):
    for name, binary in [("v.txt", False), ("v.BIN", True)]:
        export(model, tmp_path / name)
        assert "Left out 2 words" in capsys.readouterr().err
        loaded = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=binary)
        assert loaded.index_to_key == [*list(ANGLES)[:10], "settee", "divan"]
        np.testing.assert_array_equal(loaded["c#"], VECTORS[1])
    (tmp_path / "mine.txt").write_text("1 1\nmine 0.5\n")
    with pytest.raises(InputError, match="left as it is"):
        export(model, tmp_path / "mine.txt")


@pytest.mark.parametrize(
    ("name", "message"),
    [("v.csv", "ends in .txt"), ("missing/v.txt", "does not exist"), ("v.txt", "no pushed model")],
)
def test_export_says_what_is_wrong(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        export(tmp_path, tmp_path / name)


def test_synonyms_are_the_spellings_the_lexicon_and_mutual_neighbours(model, tmp_path, capsys):
    synonyms(model, tmp_path / "s.txt")
    assert (tmp_path / "s.txt").read_text().split("\n\n") == [
        "# The entities' spellings\nvisual studio, vs",
        "# From the lexicons\nsofa, couch\n" + r"\#1, a\,b\=>c\\",
        "# To review: neighbours with a cosine of 1.00\n# c#, csharp",
        "# To review: neighbours with a cosine of 0.99\n# aws, azure",
        "",
    ]
    assert "Left out 1 pairs with a term of only punctuation" in capsys.readouterr().err


def test_pairs_are_left_out_by_a_file_or_the_threshold(model, tmp_path):
    wrong, file = tmp_path / "wrong.txt", tmp_path / "s.txt"
    wrong.write_bytes("\ufeffAzure, AWS\r\nvs,visual studio\r\n\\#1, a\\,b\\=>c\\\\".encode())
    for threshold, expected in [(1, ["sofa, couch"]), (0.9, ["sofa, couch", "# c#, csharp"])]:
        synonyms(model, file, threshold, [wrong])
        assert [line for line in file.read_text().splitlines() if "," in line] == expected
    with pytest.raises(InputError, match="the file to add to"):
        synonyms(model, wrong, exclude=[wrong])


def test_a_second_call_keeps_the_review_and_adds_only_what_is_new(model, tmp_path):
    synonyms(model, file := tmp_path / "s.txt", threshold=0.995)
    edited = "# Ours\r\nk8s => kubernetes\r\nVS, Visual Studio\r\nc#, csharp".encode("utf-8-sig")
    file.write_bytes(edited)
    for _ in range(2):
        synonyms(model, file)
        added = b"\r\n# To review: neighbours with a cosine of 0.99\r\n# aws, azure\r\n\r\n"
        assert file.read_bytes() == edited + added


def test_no_rule_comes_back_to_an_earlier_releases_file(model, tmp_path):
    (file := tmp_path / "s.txt").write_text("# From the lexicons\nsofa, couch\n")
    synonyms(model, file)
    assert [line for line in file.read_text().split("\n") if line[:1].strip("#")] == ["sofa, couch"]
    assert "\n# visual studio, vs\n" in file.read_text()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mvn"), reason="Lucene is fetched with Maven")
def test_lucene_reads_the_synonyms(model, tmp_path):
    for jar in ("lucene-core", "lucene-analysis-common"):
        wanted = [f"-Dartifact=org.apache.lucene:{jar}:9.12.1", "-DoutputDirectory=."]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy", *wanted], cwd=tmp_path, check=True)
    synonyms(model, file := tmp_path / "s.txt")
    file.write_text(file.read_text().replace("# c#,", "c#,"))
    program = ["java", "-cp", "*", Path(__file__).with_name("ExpandSynonyms.java")]
    printed = subprocess.check_output(
        [*program, "s.txt", "vs", "#1", "c#"], cwd=tmp_path, text=True
    )
    assert [set(line.split()) for line in printed.splitlines()] == [
        {"vs", "visual", "studio"},
        {"#1", "a,b=>c\\"},
        {"c#", "csharp"},
    ]
