"""Word and PDF files, made here in the formats' own terms."""

import io
import zipfile
from pathlib import Path

import pytest

from corpora.office import word

SAMPLE = Path(__file__).parents[1] / "cases/office/leave-policy.docx"
SPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def blocks(page):
    return [f"{kind}: {page.text[start:end]}" for start, end, kind in page.blocks]


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def docx(body, styles=""):
    parts = {
        "word/document.xml": f"<w:document {SPACE}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {SPACE}>{styles}</w:styles>",
    }
    content = io.BytesIO()
    with (
        zipfile.ZipFile(SAMPLE) as sample,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in sample.namelist():
            new.writestr(name, parts.get(name) or sample.read(name))
    return content.getvalue()


def test_word(write, posts):
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/>{more}</w:style>'
        for id, name, more in (
            ("Kop", "Kop", '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>'),
            ("Ours", "Our heading", '<w:basedOn w:val="Kop"/>'),
            ("T1", "toc 1", ""),
            ("B", "List Bullet", ""),
        )
    )
    fixed = '<w:rFonts w:ascii="Consolas"/>'
    cells = (run("Part", "<w:b/>"), run("Hose"))
    body = [
        paragraph(run("Pump 3"), style="T1"),
        paragraph(run("Pump"), style="Ours"),
        paragraph(
            run("Ask "),
            *(run("unread ", f"<w:{name}/>") for name in ("vanish", "strike", "dstrike")),
            f"<w:moveFrom>{run('unread')}</w:moveFrom>",
            f'<w:fldSimple w:instr="REF a">{run("the mate")}</w:fldSimple>',
            run(" &lt;now&gt;.", '<w:vanish w:val="0"/>'),
        ),
        paragraph(run("Daily"), style="B"),
        paragraph(run("if low:", fixed)),
        paragraph(run("    prime", fixed)),
        "<w:tbl>",
        *(f"<w:tr><w:tc>{paragraph(cell)}</w:tc></w:tr>" for cell in cells),
        "</w:tbl>",
    ]
    [page] = posts(write("a.docx", docx("".join(body), styles)))
    assert blocks(page) == [
        "heading: Pump",
        "prose: Ask the mate <now>.",
        "item: Daily",
        "code: if low:\n    prime",
        "header: Part",
        "row: Hose",
    ]


def pdf(*pages):
    """Each page is a list of (font, size, x, y, text), or a drawing's commands."""
    fonts = "".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>"
        for key, name in (("R", "Helvetica"), ("B", "Helvetica-Bold"), ("C", "Courier"))
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
    ]
    for page in pages:
        drawn = (
            page
            if isinstance(page, str)
            else "\n".join("BT /{} {} Tf {} {} Td ({}) Tj ET".format(*line) for line in page)
        )
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << {fonts} >> >> >>",
            f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def test_pdf(write, posts):
    first = [
        ("B", 20, 50, 780, "Pump"),
        ("R", 10, 50, 750, "The pump stands in the engine room, and the engi-"),
        ("R", 10, 50, 738, "neer starts it each morning, before the boat leaves"),
        ("R", 10, 50, 726, "Quay Street."),
        ("R", 10, 50, 706, "- Open the valve."),
        ("C", 10, 50, 686, "if low:"),
        ("C", 10, 74, 674, "prime"),
        ("B", 10, 50, 650, "Part"),
        ("B", 10, 200, 650, "Size"),
        ("R", 10, 50, 638, "Hose"),
        ("R", 10, 200, 638, "12"),
        ("R", 10, 50, 600, "Tea .......... 4"),
        ("R", 10, 50, 100, "It is stopped when the last of the"),
        ("R", 8, 50, 30, "Crew handbook, page 1"),
    ]
    second = [("R", 10, 50, 780, "passengers has left."), ("R", 8, 50, 30, "Crew handbook, page 2")]
    note, page = posts(write("a.pdf", pdf(first, second, PICTURE)))
    assert (page.title, note.fault, "first on page 3" in note.reason) == ("Pump", "noted", True)
    assert blocks(page) == [
        "heading: Pump",
        "prose: The pump stands in the engine room, and the engineer starts it each morning, "
        "before the boat leaves Quay Street.",
        "item: Open the valve.",
        "code: if low:\n    prime",
        "header: Part | Size",
        "row: Hose | 12",
        "prose: Tea .......... 4",
        "prose: It is stopped when the last of the passengers has left.",
    ]


def test_a_pdf_with_wrapped_cells_and_a_struck_word(write, posts):
    lines = [(50, 700, "Meals on"), (50, 688, "the road"), (150, 700, "40 a"), (150, 688, "day")]
    lines += [(50, 672, "Taxi"), (150, 672, "30"), (50, 600, "Ask Bob us.")]
    drawn = "".join("BT /R 10 Tf {} {} Td ({}) Tj ET\n".format(*line) for line in lines)
    [page] = posts(write("a.pdf", pdf(drawn + "0.5 w 69 603 m 87 603 l S")))
    assert blocks(page) == ["row: Meals on the road | 40 a day", "row: Taxi | 30", "prose: Ask us."]


@pytest.mark.parametrize(
    ("name", "content", "fault", "reason"),
    [
        ("a.pdf", pdf(PICTURE), "skipped", "a scan with no text"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "malformed", "damaged, or not a PDF"),
        ("a.docx", SAMPLE.read_bytes()[:900], "malformed", "damaged, or not a Word"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "malformed", "password"),
    ],
    ids=["scan", "cut pdf", "cut docx", "locked"],
)
def test_a_file_that_cannot_be_read_says_why(write, posts, name, content, fault, reason):
    [reject] = posts(write(name, content))
    assert (reject.fault, reason in reject.reason) == (fault, True)


def test_a_word_file_that_unpacks_too_far_is_refused(write, posts):
    [reject] = posts(write("a.docx", docx(" " * word.MAX_XML)))
    assert "limit of 33,554,432 bytes" in reject.reason
