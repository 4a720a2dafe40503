"""Documentation sites and office files, each read as `init` would have it read."""

import json
import textwrap
from collections import Counter
from pathlib import Path

import pytest

from corpora.read import stamp
from corpora.records import Post
from corpora.source import Source
from corpora.survey import survey

CASES = Path(__file__).resolve().parents[1] / "cases"

# The pages' titles and tags, how many are private, what the text has, and what it has not.
RIGHT = {
    "docusaurus": (
        {"Timetable": (), "Refunds": ()},
        0,
        "every Thursday|leaves at nine|'./days'\n\nexport default {|Why refunds are slow"
        "|Cash is paid back|Thursday.\nNo boat sails in a gale.|kiosk.\nNo boat sails in a gale.",
        "Foldout|StormNotice|TabItem|Berth",
    ),
    "hugo": (
        {"Kiosk": ("hardware",), "Fares": ("money",)},
        1,
        "The paper roll sits|a bicycle travels free|[printer]\nwidth = 58"
        "|with {{< fare adult >}} in",
        "kiosk.png|midnight",
    ),
    "jekyll": (
        {"New ramp": ("harbour", "access")},
        2,
        "Keep the gate shut|Write {{ stop.time }} for|in stops %}\n  {{ stop.name }}"
        "|ferryctl signs --print",
        "builder|note.html|endraw|double|catamaran",
    ),
    "sphinx": (
        {"Booking": (), "Ledger": ()},
        0,
        "Call reserve to hold a seat for ten minutes.|when HOLD_TTL runs out"
        "|party:\n    reserve(name)|day with:\nferryctl ledger close|Refunds get a line",
        ":func:|===|maxdepth|currentmodule|user1|https:",
    ),
    "asciidoc": (
        {"Radio": ("safety", "bridge"), "Mooring": ()},
        0,
        "on channel 12 before|A weak battery hums.|radio test\nferryctl radio log"
        "|Turning to port|Never stand",
        "handset|insured|:toc:|xref|===|user1|https:",
    ),
    "passenger-counts.ipynb": (
        {"Passenger counts": ()},
        0,
        'one row for each passenger|("march")\ncounts.plot()|Friday is',
        "iVBOR|Loading:|<Figure",
    ),
    "office": (
        {"Welcome": (), "Leave policy": (), "Fire drill": ()},
        0,
        "twenty-six days|skipper two weeks ahead|Form B|meet on the upper deck|life jackets",
        "one month|user1",
    ),
    "office/leave-policy.docx": ({"Leave policy": ()}, 0, "twenty-six days", "one month"),
    "office/fire-drill.pdf": ({"Fire drill": ()}, 0, "life jackets", "user1"),
    "notion": (
        {"Harbour wiki": (), "Ropeworks": ("deck", "safety"), "Oil Depot": ("engine",)},
        0,
        "Sends mooring lines|tarred kind|Fills the tank",
        "Tags:|Created:",
    ),
    "bracket": ({"[": (), "ferryctl": ()}, 0, "use [ to compare|publish {{day}}", "`"),
}


@pytest.fixture
def read_case(posts):
    def read(name):
        [finding] = survey([Source(path=str(CASES / name))])
        assert finding.kind == "posts"
        return posts(finding.source)

    return read


@pytest.mark.parametrize("name", RIGHT)
def test_the_case_is_read_right(read_case, name):
    tags, private, present, absent = RIGHT[name]
    records = read_case(name)
    pages = [record for record in records if isinstance(record, Post)]
    assert sorted((page.title, page.tags) for page in pages) == sorted(tags.items())
    faults = Counter(record.fault for record in records if not isinstance(record, Post))
    assert (faults["private"], faults["skipped"], faults["malformed"]) == (private, 0, 0)
    text = "\n".join(page.text for page in pages)
    assert [words for words in present.split("|") if text.count(words) != 1] == []
    assert [words for words in absent.split("|") if words in text] == []


@pytest.mark.parametrize(
    ("name", "linked"),
    [
        ("sphinx", {"booking": ["ledger"], "ledger": ["booking"]}),
        ("asciidoc", {"radio": ["mooring"], "mooring": []}),
        ("notion", {"harbour-wiki": ["ropeworks"], "ropeworks": [], "oil-depot": []}),
        ("bracket", {"": [], "ferryctl": []}),
    ],
)
def test_the_pages_entities_and_links(read_case, name, linked):
    found = {page.defines: [link.entity for link in page.mentions] for page in read_case(name)}
    assert found == linked


@pytest.fixture
def site(write, posts, tmp_path):
    """Writes the files of a site, and reads it: each page's blocks, and the other records."""

    def read(files):
        for name, text in files.items():
            write(f"site/{name}", text)
        records = posts(Source(path=str(tmp_path / "site")))
        pages = {page.id: page for page in records if isinstance(page, Post)}
        return pages, [record for record in records if not isinstance(record, Post)]

    return read


def blocks(page):
    return [f"{kind}: {page.text[start:end]}" for start, end, kind in page.blocks]


def links(page):
    return [(page.text[start:end], entity) for start, end, entity in page.mentions]


RST = """\
:orphan:

------
 Pump
------

|model| runs |project|.\\ [1]_ See `the shop`_ and :menuselection:`File --> Save`.

.. |model| replace:: **P2**
.. _the shop: https://example.com/
.. [1] Since May.

- One
  item

Seal
   A ring.

.. list-table:: Sizes
   :header-rows: 1

   * - Part
     - Size
   * - Hose
     - 12

.. py:function:: prime(level,
                       wait=True)
   :no-index:

   Fills it.

   :param level: How far.

.. our-own-box:: wide

   Kept.

.. raw:: html

   <b>unread</b>

.. todo:: unread

.. warning:: Mind the
   valve.

>>> prime(1)
True

.. |br| raw:: html

   <br>

.. only:: html

   Care
   ~~~~

   Oil |br| it.
"""


def test_restructuredtext(site):
    pages, _ = site({"pump.rst": RST, "conf.py": 'project = "Tidewell"'})
    assert blocks(pages["pump.rst"]) == [
        "heading: Pump",
        "prose: P2 runs Tidewell. See the shop and File > Save.",
        "prose: Since May.",
        "item: One item",
        "item: Seal",
        "prose: A ring.",
        "prose: Sizes",
        "header: Part | Size",
        "row: Hose | 12",
        "prose: prime(level, wait=True)",
        "prose: Fills it.",
        "item: param level: How far.",
        "prose: Kept.",
        "prose: Mind the valve.",
        "code: >>> prime(1)\nTrue",
        "heading: Care",
        "prose: Oil it.",
    ]


def test_a_faulty_table_keeps_its_words(site):
    pages, _ = site({"a.rst": "+------+\n| Kept words |\n+------+\n"})
    assert "Kept words" in pages["a.rst"].text


def test_sphinx_with_text_files_and_a_built_copy(site):
    files = {
        "conf.py": 'source_suffix = {".txt": "restructuredtext"}',
        "a.txt": "See :ref:`fill`\nnow.",
        "b.txt": "Tank\n====\n\n.. _fill:\n\nFilling it\n----------\n\nSlowly.",
        "_build/html/a.html": "<p>See",
    }
    pages, _ = site(files)
    assert list(pages) == ["a.txt", "b.txt"]
    assert (pages["a.txt"].text, links(pages["a.txt"])) == (
        "See Filling it now.",
        [("Filling it", "b")],
    )


def test_myst(site):
    page = (
        "(top)=\n# Pump\n\nSee {doc}`b` and {func}`~a.__init__`.\n\n"
        "````{note}\n:class: x\n\nMind it.\n"
        "```{code-block} sh\n:linenos:\nprime\n```\n````\n\n```{toctree}\nb\n```\n"
    )
    pages, _ = site({"a.md": page, "b.rst": "Tank\n====\n\nSee :ref:`top`."})
    assert blocks(pages["a.md"]) == [
        "heading: Pump",
        "prose: See Tank and __init__.",
        "prose: Mind it.",
        "code: prime",
    ]
    assert links(pages["b.rst"]) == [("Pump", "a")]


ASCIIDOC = """\
= Pump
:model: P2
ifdef::model[]
:shown: yes
endif::[]

The _{model}_ uses `+{braces}+` and snake_case_names, [.line-through]#not# C++ or
C#.footnote:[Since May.] See <<fill>>, kbd:[Ctrl+C] and image:a.png[].

ifndef::shown[]
Unread.
endif::[]

.Steps
. Open
the valve
+
----
prime // <1>
----
<1> Once.

//-

Seal:: A ring.
Hose::
  A tube.

[%header,cols="2*"]
|===
|Part
|Size
2+|All 5 m
|Hose
a|12 \\| 14
|===

,===
Tap,3
,===

image::a.png[]

Older heading
-------------

 indented code
"""


def test_asciidoc(site):
    pages, _ = site(
        {"a.adoc": ASCIIDOC, "b.adoc": "= Tank\n\n[[fill]]\n== Filling {x}\n\nA {model}."}
    )
    assert blocks(pages["a.adoc"]) == [
        "heading: Pump",
        "prose: The P2 uses {braces} and snake_case_names, C++ or C#. (Since May.) "
        "See Filling {x}, Ctrl+C and .",
        "prose: Steps",
        "item: Open the valve",
        "code: prime",
        "item: Once.",
        "item: Seal: A ring.",
        "item: Hose",
        "prose: A tube.",
        "header: Part | Size",
        "row: All 5 m",
        "row: Hose | 12 | 14",
        "row: Tap | 3",
        "heading: Older heading",
        "code: indented code",
    ]
    assert links(pages["a.adoc"]) == [("Filling {x}", "b")]
    assert pages["b.adoc"].text.endswith("A P2.")


def test_antora(site):
    files = {
        "antora.yml": "asciidoc:\n  attributes:\n    product: Tidewell@",
        "modules/ROOT/nav.adoc": "* xref:a.adoc[]",
        "modules/ROOT/pages/a.adoc": "= A\n\n{product} has xref:deck:b.adoc[].\n\n"
        "include::partial$p.adoc[tag=x]",
        "modules/ROOT/partials/p.adoc": "Not this.\n// tag::x[]\nThis.\n// end::x[]",
        "modules/deck/pages/b.adoc": "= Bollards\n\nTwo.",
    }
    pages, _ = site(files)
    texts = [page.text for page in pages.values()]
    assert texts == ["A\nTidewell has Bollards.\nThis.", "Bollards\nTwo."]


MDX = """\
import {
  Card,
} from '@site/src/Card';

export function Tide({high}) {
  const level = {high};

  return <b>{level}</b>;
}

# Pump {#top}

{/* unread

too */}

<head>
  <title>unread</title>
</head>

:::tip[Mind]
Use{' '}<Link to="./b">the tank</Link> with $x_{1}$ and <Icon of={['{']} />`<Card />`.
:::

<div style={{margin: {top: 1}}}>
  - **One**
</div>

<CodeBlock language="sh">{`prime --all`}</CodeBlock>
"""


def test_mdx(site):
    pages, _ = site({"a.mdx": MDX, "b.md": "It is."})
    assert blocks(pages["a.mdx"]) == [
        "heading: Pump",
        "prose: Mind",
        "prose: Use the tank with $x_{1}$ and <Card />.",
        "item: One",
        "code: prime --all",
    ]
    assert (pages["a.mdx"].title, links(pages["a.mdx"])) == ("Pump", [("the tank", "b")])


def test_code_keeps_what_would_be_markup_in_prose(site):
    code = "a ==b {#c} [^1] {{ d }} %% e %%\n::: f\n\n!!! g\n    h"
    pages, _ = site({"a.md": "- Run:\n\n" + textwrap.indent(f"~~~\n{code}\n~~~", "  ")})
    assert blocks(pages["a.md"])[1] == f"code: {code}"


def test_hugo_and_jekyll(site):
    files = {
        "_config.yml": "boat: Tern",
        "_includes/sign.md": "No dogs.",
        "a.md": "---\ntitle: A\nfare: 4\ndate: 2001-01-01\n---\n"
        "{{ site.boat }} costs {{ page.fare }}. "
        '[See]({{< relref "b.md" >}}) [it]({{ "/b" | relative_url }}).\n\n{% include sign.md %}\n\n'
        '{{< details "Why so slow" >}}\nFog.\n{{< /details >}}\n\n{{< youtube "x1" >}}',
        "b.md": "It is.",
        "c.md": "---\ndate: 2999-01-01 10:00:00 +0100\n---\nLater.",
        "plans/_index.md": "+++\n[cascade]\ndraft = true\n+++\nPlans.",
        "plans/d.md": "Unread.",
    }
    pages, others = site(files)
    assert pages["a.md"].text == "A\nTern costs 4. See it.\nNo dogs.\nWhy so slow\nFog."
    assert links(pages["a.md"]) == [("See", "b"), ("it", "b")]
    assert [reject.fault for reject in others] == ["private"] * 3


INCLUDES = {
    "a.rst": "A\n===\n\n.. include:: {}\n",
    "b.rst": "B\n===\n\n.. literalinclude:: {}\n",
    "c.adoc": "= C\n\ninclude::{}[]",
    "d.mdx": "import P from '{}'\n\nD\n\n<P />",
    "e.md": "E\n\n{{% include_relative {} %}}",
    "f.md": 'F\n\n--8<-- "{}"',
}


@pytest.mark.parametrize("name", INCLUDES)
def test_an_include_stays_within_the_folder(site, write, tmp_path, name):
    outside = write("outside.md", "Unread.").path
    write("site/.hidden/a.md", "Unread.")
    write("site/_includes/part.md", "Shown.")
    (tmp_path / "site/_includes/link.md").symlink_to(outside)
    for target in ("../outside.md", outside, ".hidden/a.md", "_includes/link.md"):
        pages, others = site({name: INCLUDES[name].format(target)})
        assert "Unread" not in pages[name].text
        assert [reject.fault for reject in others] == ["noted"]
    pages, _ = site({name: INCLUDES[name].format("_includes/part.md")})
    assert pages[name].text.endswith("Shown.")


def test_a_table_is_not_read_from_a_file(site, write):
    outside = write("outside.csv", "Unread,words").path
    pages, _ = site({"a.rst": f"Text.\n\n.. csv-table::\n   :file: {outside}\n"})
    assert "Unread" not in pages["a.rst"].text


def test_an_included_file_is_stamped(write):
    part = write("a.py", "prime()").path
    assert part in [path for path, *_ in stamp(write("a.rst", ".. literalinclude:: a.py"))]


def test_includes_that_multiply_are_refused(site):
    files = {f"_{n}.adoc": f"include::_{n + 1}.adoc[]\n" * 9 for n in range(9)}
    _, others = site(files | {"a.adoc": "= A\n\ninclude::_0.adoc[]"})
    assert "limit of 1,000 files" in others[-1].reason


def test_an_old_notebook_and_a_broken_one(site):
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Pump"], "metadata": {}},
        {"cell_type": "code", "input": ["a\n", " b"], "language": "python", "outputs": []},
        {"cell_type": "markdown", "source": "Unread.", "metadata": {"tags": ["remove-cell"]}},
    ]
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    pages, [reject] = site({"a.ipynb": json.dumps(old), "b.ipynb": "[1]"})
    assert blocks(pages["a.ipynb"]) == ["heading: Pump", "code: a\n b"]
    assert "not a notebook" in reject.reason
