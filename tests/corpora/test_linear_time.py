"""Ten times the text takes about ten times as long, and never a hundred."""

import ast
import contextlib
import importlib
import inspect
import itertools
import json
import re
import time
from pathlib import Path

import pytest

import corpora
from corpora.errors import InputError
from corpora.kinds import kind_of

ANCHORED = {"match", "fullmatch"}
SEARCHING = {"search", "sub", "findall", "finditer", "split"}
ROOT = Path(corpora.__file__).parent
MODULES = [
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
    for path in sorted(ROOT.rglob("*.py"))
    if "\nimport re\n" in path.read_text(encoding="utf-8") and path.stem != "s3"  # It sees no text.
]


def is_linear(work, size, noise=0.005):
    """Compares the CPU time of `work(size)` and `work(10 * size)`. A bad round is tried again."""

    def seconds(count):
        start = time.thread_time()
        work(count)
        return time.thread_time() - start

    return any((long := seconds(10 * size)) < noise or long < 30 * seconds(size) for _ in range(3))


def compiled_in(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from compiled_in(item)


def uses_of_patterns(module):
    """Each pattern with the method that it is used by. Where that is not plain, it is `search`."""
    names, uses = vars(module), set()
    for node in ast.walk(tree := ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.Attribute) and node.attr in ANCHORED | SEARCHING:
            uses |= {(one, node.attr) for one in compiled_in(names.get(ast.unparse(node.value)))}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        method = ast.unparse(call.func).removeprefix("re.")
        if method in ANCHORED | SEARCHING and isinstance(call.args[0], ast.Constant):
            flags = re.M if "re.M" in ast.unparse(call) else 0
            uses.add((re.compile(call.args[0].value, flags), method))
    known = {pattern for pattern, _ in uses}
    return uses | {(one, "search") for one in compiled_in([*names.values()]) if one not in known}


def hard_texts(pattern):
    """What to repeat, and what to put before it: the pattern's own marks, and their runs."""
    written = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode()
    runs = re.findall(r"(?:\\\W|[^\\()\[\]|?*+^$.])+", re.sub(r"\\\w|\(\?[:=!<]+", "|", written))
    runs = sorted({re.sub(r"\\(.)", r"\1", run)[:12] for run in runs if not run.isalpha()})
    marks = sorted({*"a1 \n.", *(char for run in runs for char in run if not char.isalnum())})
    yield from (("", run + filler) for run in {*runs, *marks} for filler in ("", "a", " ", "\n"))
    yield from itertools.product(runs, "a1 \n")


def slow_texts(pattern, method):
    for start, unit in hard_texts(pattern):

        def work(size, start=start, unit=unit):
            text = start + unit * (size // len(unit)) + "\x01"
            subject = text if isinstance(pattern.pattern, str) else text.encode()
            getattr(pattern, method if method in ANCHORED else "findall")(subject)

        if not is_linear(work, 1000):
            yield start, unit


@pytest.mark.parametrize("name", MODULES)
def test_every_pattern(name):
    uses = uses_of_patterns(importlib.import_module(name))
    slow = {pattern.pattern: next(slow_texts(pattern, method), None) for pattern, method in uses}
    assert {pattern: text for pattern, text in slow.items() if text} == {}


def test_a_quadratic_pattern_would_be_noticed():
    assert next(slow_texts(re.compile(r"\.++\s"), "search"))


def cell(text):
    return json.dumps({"text": text, "tags": "a", "comments": text})


@pytest.mark.parametrize(
    ("name", "form", "unit"),
    [
        *(("a.md", str, unit) for unit in (".", "! a", "[a](", "<a ", "`a", "*a ", "|a\n")),
        *(("a.md", str, unit) for unit in ("{% a %}", "{{< a ", "{% raw %}", "```{a}\n```\n")),
        *(("a.mdx", str, unit) for unit in ("<A b={", "<A>", "{", "export const a\n", "$")),
        *(("a.rst", str, unit) for unit in ("*a ", "a\n===\n\n", "- a\n", ".. note:: a\n\n")),
        *(("a.adoc", str, unit) for unit in ("*a ", "_a ", "a::\n", "====\n", "<<a", "link:a")),
        *(("a.adoc", "|===\n{}".format, unit) for unit in ("|a", "|a\n")),
        *(("a.html", str, unit) for unit in ("<p>a", "<tr><td>a", "<a href=b>a", "[[a")),
        *(("a.wiki", str, unit) for unit in ("<p>a", "<td>a", "{{a", "[[a", "\n=a", "'''a")),
        *(("a.jsonl", cell, unit) for unit in (".", "{code}", "[quote]a", "{'a", "1:")),
        *(("a.txt", str, unit) for unit in (".", " ", "a O\n", "a,", "__label__a ")),
        *(("a.csv", "text,tags\n{}".format, unit) for unit in (",", '""', "a\n")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_whole_files_with_the_parsers_that_we_call(write, posts, name, form, unit):
    def work(size):
        source = write(name, form(unit * (size // len(unit)) + "a"))
        with contextlib.suppress(InputError):
            kind_of(source)
            posts(source)

    assert is_linear(work, 2000, noise=0.05)
