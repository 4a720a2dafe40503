import time

import pytest

from components.corpus.looks import doubts, look_at
from components.corpus.shard import Shard
from corpora.records import Post


def warnings(text):
    return list(doubts({"posts.csv": look_at([text] * 3)}))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("https://example.com/1 https://example.com/2 see", "67% of its words are URLs"),
        ("2024-03-01T10:00:00Z 17 3.5 open", "75% of its words are numbers"),
        ('{"id": 1, "name": "sbt"} <td>x</td>', "of its words are markup"),
        ("私たちは毎日このツールを使ってビルドします。", "written without spaces"),
        ("我们每天都用这个工具来构建整个项目 sbt", "written without spaces"),
    ],
)
def test_text_that_is_no_prose_gets_a_warning_that_names_the_file(text, said):
    [warning] = warnings(text)
    assert said in warning and "posts.csv" in warning


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com for version 2.1 of the <b> tag, which we use.",
        "私たち は 毎日 この ツール を 使って ビルド します",
        "우리는 매일 이 도구를 사용합니다",
        "",
    ],
)
def test_prose_gets_none(text):
    assert warnings(text) == []


@pytest.mark.parametrize("piece", [".", ". ", " ", "<a", "1-", '!"', "\t."])
def test_ten_times_the_text_takes_about_ten_times_as_long(piece):
    def seconds(count):
        start = time.thread_time()
        look_at([piece * count])
        Shard.of([Post(piece * count)])
        return time.thread_time() - start

    assert seconds(60_000) < 40 * max(seconds(6_000), 0.002)  # A square would be 100.
