import pytest

from keras_models.catalogue import Catalogue, Entity

ADAMS = Entity("q42", ("d-adams", "go"), ("dna",), "D Adams", "A writer.", ("person",), "a.md", "t")


def test_a_name_wins_over_another_entitys_spelling():
    catalogue = Catalogue([ADAMS, "Visual Studio"], others=["go"])
    assert catalogue.answers == ["q42", "visual-studio"]
    assert catalogue.spellings == {
        "q42": "q42",
        "visual-studio": "visual-studio",
        "go": "go",
        "dna": "q42",
        "d-adams": "q42",
    }
    assert (catalogue.synonyms, catalogue.display_names) == ({"dna": "q42"}, {"q42": "D Adams"})
    assert [entity.phrase for entity in catalogue.entities] == ["D Adams", "visual studio"]


def test_json_round_trip():
    loaded = Catalogue.from_json(Catalogue([ADAMS, "é"], ["go"]).to_json())
    assert (loaded.entities, loaded.others) == ([ADAMS, Entity("é")], [Entity("go")])


def test_a_name_may_not_come_twice():
    with pytest.raises(ValueError, match="same name"):
        Catalogue(["Go"], ["go"])


def test_a_catalogue_of_format_2_keeps_its_termhood():
    stored = '{"entities": [{"name": "sbt", "standing": 1.5}], "others": []}'
    assert Catalogue.from_json(stored)["sbt"].termhood == 1.5
