"""Weeks of a wiki's edits in a row, and then each kind of damage.

python -m benchmarks.wiki_weeks --data ../shared/data [--weeks 10] [--pages 40] [--work FOLDER]

The wiki is the start of the manual. Each week a further page of it is added, one is deleted and two
lose a paragraph. One week renames the folder, and one adds a footer to every page. It fails if a
week is refused, search misses the new page or finds the deleted one, or damage is let through.
A cold run on the last week's text shows what the updates have cost.
"""

import argparse
import base64
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import clozeflow
from benchmarks.tables import print_header, print_row
from clozeflow.running import Result, run_here
from serving.store import stores

RENAMED_IN, FOOTER_IN = 3, 6
TASKS = ["embeddings", "qa"]


def run(work: Path, **settings: object) -> Result:
    data = {"posts": [str(work / "wiki")], "propose_entities": True}
    return run_here({"output": str(work / "out"), "models": TASKS, "data": data, **settings})


def add(source: Path, folder: Path) -> str:
    """Copies a page of the manual into the wiki, and returns its name there."""
    shutil.copy(source, folder / (name := f"{source.parent.name}-{source.name}"))
    return name


def finds(work: Path, name: str, text: str) -> bool:
    """Whether a search for the start of the page's longest paragraph gives that page."""
    prose = [part for part in text.split("\n\n") if part[:1].isalpha()]
    with clozeflow.load(work / "out") as model:
        found = model.search(" ".join(max(prose, key=len).split()[:12]))
    return any(hit.id.endswith(name) for hit in found)


def week(number: int, work: Path, new: Path) -> bool:
    [folder], chance = (work / "wiki").iterdir(), random.Random(number)
    gone, *edited = chance.sample(sorted(folder.iterdir()), 3)
    old_text, name = gone.read_text(), add(new, folder)
    gone.unlink()
    for page in edited:
        page.write_text(page.read_text().rstrip().rpartition("\n\n")[0] + "\n")
    for page in folder.iterdir() if number == FOOTER_IN else ():
        page.write_text(page.read_text() + "\nQuestions about this page go to the tools team.\n")
    if number == RENAMED_IN:
        folder.rename(folder.with_name("handbook"))
    began, result = time.process_time(), run(work)
    seconds = time.process_time() - began
    has_new, has_old = finds(work, name, new.read_text()), finds(work, gone.name, old_text)
    print_row(str(number), *_verdicts(result), str(has_new), str(has_old), f"{seconds:.0f}")
    return has_new and not (has_old or result.refused)


def from_nothing(name: str, work: Path) -> None:
    began, result = time.process_time(), run(work, cold=True, gate={"new_scope": True})
    print_row(name, *_verdicts(result), "", "", f"{time.process_time() - began:.0f}")


def _verdicts(result: Result) -> list[str]:
    return [f"{result.metrics[t]['verdict']} ({result.metrics[t]['score']:.3f})" for t in TASKS]


def _halved(pages: list[Path]) -> None:
    for page in pages[::2]:
        page.unlink()


def _encoded(pages: list[Path]) -> None:
    for page in pages:
        page.write_bytes(base64.encodebytes(page.read_bytes()))


def _emptied(pages: list[Path]) -> None:
    for page in pages:
        page.write_text(f"# {page.stem}\n\nSign in to see this page.\n")


def is_refused(work: Path, damage: Callable[[list[Path]], None]) -> bool:
    def served() -> list[int | None]:
        return [store.newest() for store in stores(work / "out").values()]

    before, backup = served(), shutil.copytree(work / "wiki", work / "backup")
    damage(sorted((work / "wiki").glob("*/*")))
    result = run(work)
    shutil.rmtree(work / "wiki")
    backup.rename(work / "wiki")
    print(result.metrics.get("damage", "Not refused as damaged."))
    return result.refused and served() == before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--weeks", type=int, default=10)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--work", type=Path, help="An empty folder in which to keep the wiki.")
    arguments = parser.parse_args()
    pages = sorted(
        p for p in arguments.data.glob("manual/pages/**/*.md") if p.stat().st_size > 1500
    )
    random.Random(0).shuffle(pages)
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).absolute()
        (folder := work / "wiki/docs").mkdir(parents=True)
        for page in pages[: arguments.pages]:
            add(page, folder)
        print_header("week", *TASKS, "new page found", "deleted page found", "CPU seconds")
        from_nothing("0", work)
        later = pages[arguments.pages :][: arguments.weeks]
        results = [week(number, work, page) for number, page in enumerate(later, 1)]
        results += [is_refused(work, damage) for damage in (_halved, _encoded, _emptied)]
        from_nothing("the last, cold", work)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
