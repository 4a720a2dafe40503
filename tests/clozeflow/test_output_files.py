import codecs
import os

import pytest

from clozeflow.entity_file import Row, add_rows, table
from clozeflow.output_file import EditedList, replacing
from corpora.errors import InputError
from corpora.notes import note_of


def rows(*names):
    return [Row(name, 2, 1, "capitals", "", "", "It is, we say, good.") for name in names]


def add(file, *names, encoding="utf-8"):
    added, _ = add_rows(EditedList(file, encoding), rows(*names))
    return [row.entity for row in added]


def write(file, text):
    with replacing(file) as path:
        path.write_text(text)


def test_a_result_is_replaced_until_someone_edits_it(tmp_path):
    (file := tmp_path / "link.txt").symlink_to(tmp_path / "real.txt")
    write(file, "one")
    file.chmod(0o600)
    write(file, "two")
    assert (file.read_text(), file.is_symlink(), file.stat().st_mode & 0o777) == (
        "two",
        True,
        0o600,
    )
    file.write_text("two, checked")
    with pytest.raises(InputError, match="left as it is"):
        write(file, "three")
    assert file.read_text() == "two, checked"
    assert sorted(os.listdir(tmp_path)) == [".real.txt.clozeflow", "link.txt", "real.txt"]


def test_a_deleted_name_stays_deleted_until_the_file_is(tmp_path):
    file = tmp_path / "e.tsv"
    assert add(file, "aws", "sso") == ["aws", "sso"]
    file.write_text("entity\tspellings\naws\tAmazon\nmine\n")
    assert add(file, "aws", "amazon", "vpn") == ["vpn"]
    file.write_text("entity\tspellings\naws\n")
    assert add(file, "sso", "vpn", "mine", "amazon") == []
    file.unlink()
    assert add(file, "sso") == ["sso"]


@pytest.mark.parametrize(
    ("name", "text", "added"),
    [
        ("e.txt", "# Ours\nAWS\n\n# SSO\nZoo", "\ncafé\n"),
        ("e.txt", "AWS\rsso\r", "café\r"),
        ("e.csv", "Our list\r\n\r\nnote;Name\r\nkeep;AWS\r\n;sso\r\n", ";café\r\n"),
        ("e.csv", "example,entity\n,aws\n,sso\n", '"It is, we say, good.",café\n'),
        ("e.csv", "aws\nsso\n", "café\n"),
        ("e.txt", "entity\tspellings\r\naws\tSSO\r\n", "café\t\r\n"),
    ],
)
@pytest.mark.parametrize(
    ("mark", "saved", "configured"),
    [
        (b"", "utf-8", "utf-8"),
        (codecs.BOM_UTF8, "utf-8", "utf-8"),
        (b"", "cp1252", "cp1252"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "utf-16"),
    ],
)
def test_a_list_keeps_its_bytes_and_its_layout(
    tmp_path, name, text, added, mark, saved, configured
):
    (file := tmp_path / name).write_bytes(mark + text.encode(saved))
    assert add(file, "aws", "sso", "café", encoding=configured) == ["café"]
    assert file.read_bytes() == mark + (text + added).encode(saved)


def test_a_table_that_has_lost_its_note_gets_no_deleted_name_back(tmp_path):
    (file := tmp_path / "e.tsv").write_text(table(rows("aws")))
    assert add_rows(EditedList(file), rows("aws", "sso")) == ([], rows("sso"))
    assert add(file, "aws", "sso", "vpn") == ["vpn"]


def test_a_list_that_more_rows_would_spoil_is_left_alone(tmp_path):
    (file := tmp_path / "e.csv").write_text(text := "entity,posts\naws,3\nTotal,3\n")
    with pytest.raises(InputError, match="would be misread"):
        add(file, "sso")
    assert (file.read_text(), note_of(file).exists()) == (text, False)


def test_a_name_that_the_encoding_lacks_waits_for_utf_8(tmp_path, caplog):
    (file := tmp_path / "e.txt").write_text("aws\n")
    assert add(file, "база", "sso", encoding="cp1252") == ["sso"]
    assert "база" in caplog.text
    assert add(file, "база") == ["база"]
