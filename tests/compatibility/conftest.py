"""A project and its output folder, as each release left them. `record.py` says how."""

import contextlib
import functools
import json
import sqlite3
import tarfile
from pathlib import Path

import pytest

FORMATS = (1, 2)


def fixtures(number):
    return Path(__file__).with_name(f"format_{number}")


def unpack(folder, number=1):
    """Also corrects the absolute paths, so that the folder is as if it had been made here.

    In format 1, QA version 1 is CASE, 2 a memory network, and 3 a rollback to 1. Format 2 has one
    version of each task, with an encoder and with quoting.
    """
    made_in = f"/tmp/format-{number}"
    with tarfile.open(fixtures(number) / "project.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    for path in [*folder.glob("out/**/*.json"), folder / "out/serving/models.config"]:
        path.write_text(path.read_text().replace(made_in, str(folder)))
    with contextlib.closing(sqlite3.connect(folder / "out/tfx/metadata.sqlite")) as store, store:
        for table, column in (("Artifact", "uri"), ("ExecutionProperty", "string_value")):
            change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
            store.execute(change, (made_in, str(folder)))
    return folder


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Gives a format's folder, with `clozeflow.toml` and `out/`. Do not change it."""
    return functools.cache(lambda number: unpack(tmp_path_factory.mktemp("released"), number))


def recorded(number, name="answers"):
    return json.loads((fixtures(number) / f"{name}.json").read_text())
