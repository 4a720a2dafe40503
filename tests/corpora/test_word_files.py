import pytest

from corpora import read
from corpora.records import Analogy, Fact, Reject, WordPair
from corpora.source import Source

PPDB = """[NN] ||| Car ||| motor car ||| p(e|f)=1 ||| 0-0
[NP] ||| the [NN,1] ||| a [NN,1] ||| p(e|f)=1 ||| 0-0
[JJ] ||| hot ||| cold ||| Score=2 ||| 0-0 ||| Exclusion
[JJ] ||| big ||| large ||| Score=4 ||| 0-0 ||| Equivalence
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# A comment\nCar motor-car\n\nalone\nbig  large\n"),
        ("a.txt", "car\tmotor car\nbig\tlarge\n"),
        ("a.csv", "car,motor car\nbig,large\n"),
        ("a.csv", "word;synonym\ncar;motor car\nbig;large\n"),
        ("a.csv", "Id,TargetTagName,SourceTagName\n1,motor-car,car\n2,large,big\n"),
        ("ppdb-2.0-s-all", PPDB),
    ],
)
def test_lexicons(write, name, content):
    expected = [WordPair("car", "motor-car"), WordPair("big", "large")]
    assert list(read.read_lexicon(write(name, content))) == expected


def test_a_word_list_pairs_the_first_word_with_each_other(write):
    assert list(read.read_lexicon(write("a.txt", "a b c"))) == [("a", "b", 1), ("a", "c", 1)]


def test_a_wordnet_folder(write, tmp_path):
    write("data.adj", "  1 Licence\n00000010 00 s 03 Red(p) 0 blood_red 1 ruby a 000 | a colour\n")
    write("index.adj", "red a 1 0 1 0 00000010\n")
    pairs = [pair[:2] for pair in read.read_lexicon(Source(path=str(tmp_path)))]
    assert pairs == [("red", "blood-red"), ("red", "ruby"), ("blood-red", "ruby")]


def test_synonyms_point_to_their_entity(write):
    source = write("a.csv", "entity,alias\nVisual Studio,VS\n")
    assert list(read.read_synonyms(source)) == [WordPair("vs", "visual-studio")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Acme, Inc.\n\nc#\n"),
        ("a.csv", 'Id,Name\n1,"Acme, Inc."\n2,C#\n'),
        ("a.csv", '"Acme, Inc."\nC#\n'),
        ("a.json", '["Acme, Inc.", "C#"]'),
        ("Tags.xml", '<tags><row TagName="acme,-inc."/><row TagName="c#"/></tags>'),
    ],
)
def test_entities(write, name, content):
    assert list(read.read_entities(write(name, content))) == ["acme,-inc.", "c#"]


@pytest.mark.parametrize("header", ["", "entity\ttype\n"])
def test_types(write, header):
    source = write("a.tsv", header + "Acme, Inc.\tbig firm\nname\tkind\n")
    assert [pair[:2] for pair in read.read_types(source)] == [
        ("acme,-inc.", "big-firm"),
        ("name", "kind"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "m.0a\tmade/by\tBig Firm\n"),
        ("a.txt", "m.0a made/by big-firm\n"),
        ("a.csv", "tail,head,predicate\nBig Firm,m.0a,made/by\n"),
        ("a.txt", "['m.0a', 'made', 'by', 'Big Firm']\n"),
    ],
)
def test_facts(write, name, content):
    assert list(read.read_facts(write(name, content))) == [Fact("m.0a", "made/by", "big-firm")]


def test_malformed_facts_are_rejected(write):
    lists = write("a.txt", "['a', 'r', 'b']\n['a', 'b']\n[print(1)]\n")
    table = write("a.tsv", "a\tr\tb\na\tb\na\t\tb\n")
    for source in (lists, table):
        assert [r.line for r in read.read_facts(source) if isinstance(r, Reject)] == [2, 3]


def test_entity_pairs(write):
    *pairs, reject = read.read_entity_pairs(write("a.csv", "scala,sbt,3\njava,ant\nc,make,-1\n"))
    assert pairs == [("scala", "sbt", 3), ("java", "ant", 1)]
    assert reject.reason == "the count -1 is negative"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Sun\tstar\t7.5\r\ncup\tmug\t9\r\n"),
        ("a.txt", "sun star 7.5\ncup  mug 9"),
        ("a.csv", "Word 1;Word 2;Human (mean)\nsun;star;7,5\ncup;mug;9\n"),
        ("a.txt", "word1\tword2\tPOS\tSimLex999\nsun\tstar\tN\t7.5\ncup\tmug\tN\t9\n"),
    ],
)
def test_similarity(write, name, content):
    expected = [WordPair("sun", "star", 7.5), WordPair("cup", "mug", 9)]
    assert list(read.read_similarity(write(name, content))) == expected


@pytest.mark.parametrize("rating", ["high", "nan", "1,234"])
def test_a_rating_that_is_no_plain_number_is_rejected(write, rating):
    _, reject = read.read_similarity(write("a.txt", f"a\tb\t1\nc\td\t{rating}\n"))
    assert (reject.line, rating in reject.reason) == (2, True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", ": sizes\nBig bigger small smaller\nbig bigger small\n"),
        ("a.csv", ",type,word1,word2,word3,target\n0,JJ,Big,bigger,small,smaller\n1,JJ,a,b,c,\n"),
    ],
)
def test_analogies(write, name, content):
    analogy, reject = read.read_analogies(write(name, content))
    assert (analogy, reject.line) == (Analogy("big", "bigger", "small", "smaller"), 3)


def test_a_table_that_is_too_wide_is_told_so(write):
    [reject] = read.read_synonyms(write("facts.csv", "sbt,builds,scala\n"))
    assert reject.reason == "expected 2 cells, found 3"


def test_a_row_that_is_commented_out_is_no_entity(write):
    source = write("a.tsv", "entity\tspellings\n# ant\tants\nsbt\tscala build\n")
    assert list(read.read_entities(source)) == ["sbt"]
    assert [pair[:2] for pair in read.read_spellings(source)] == [("scala-build", "sbt")]
