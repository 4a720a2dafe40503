import itertools

from components.tasks.qa.facts import index_facts
from corpora.records import Fact


def indexed(facts, answers):
    entities, relations, figures = index_facts(facts, answers)
    return list(map(list, entities)), relations, figures


def test_a_fact_is_held_by_each_end_whose_other_end_is_an_answer():
    facts = [
        ("sbt", "builds", "scala"),
        ("lua", "like", "tcl"),
        ("mill", "builds", "scala"),
        ("sbt", "needs", "jvm"),
        ("sbt", "builds", "scala"),
    ]
    entities, relations, figures = indexed(facts, ["sbt", "scala"])
    assert relations == ["builds", "needs"]
    # Keys: 0 builds, 1 is built by, 3 is needed by. Values: 0 sbt, 1 scala.
    assert entities == [
        ["sbt", [0], [1]],
        ["scala", [1], [0]],
        ["mill", [0], [1]],
        ["jvm", [3], [0]],
    ]
    assert figures == {"facts": 5, "without_answer": 1, "over_limit": 0}


def test_no_facts_give_an_empty_index():
    assert indexed([], ["sbt"])[:2] == ([], [])


def test_a_million_facts_of_one_entity_leave_room_for_its_last():
    answers = [f"a{number}" for number in range(10_000)]
    crowd = (Fact("hub", f"r{r}", answer) for r in range(100) for answer in answers)
    found = index_facts(itertools.chain(crowd, [Fact("hub", "capital", "a7")]), answers)
    [(name, keys, values)] = found.entities
    assert (name, len(keys), found.figures["over_limit"]) == ("hub", 5000, 1_000_001 - 5000)
    # It comes right after the first fact of each of the hundred other relations.
    assert (found.relations[keys[100] // 2], values[100]) == ("capital", 7)
