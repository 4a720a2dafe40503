"""The page, in a real browser."""

import contextlib
import json
import shutil

import pytest
import tensorflow as tf
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from serving import export

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH"),
]
expect.set_options(timeout=30_000)

CODE = "if ok:\n    sbt compile"
TAGS = {
    "tags": ["<b>docker</b>", "git"],
    "probabilities": [0.9, 0.1],
    "chosen": [True, False],
    "words": [["image", "<i>layer</i>"], ["", ""]],
    "post_ids": [["4", "5"], ["", ""]],
    "post_titles": [["<u>Builds</u>", ""], ["", ""]],
    "problem": "",
}
# Chromium otherwise calls home when it starts.
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def export_function(path, kind, outputs):
    """A model whose signatures both give `outputs(text)`."""
    spec = [tf.TensorSpec([None], tf.string, name="text")]
    function = tf.function(outputs, spec, autograph=False)
    export.save(tf.Module(), {"serving_default": function, "explain": function}, path, kind, {})


@pytest.fixture(scope="module")
def every_task(tiny_output, excerpting, tmp_path_factory, start_server):
    """A server of the three tasks, and of one that the page has never heard of."""
    output = shutil.copytree(tiny_output, tmp_path_factory.mktemp("page"), dirs_exist_ok=True)

    def tags(text):
        return {name: tf.repeat([value], tf.size(text), axis=0) for name, value in TAGS.items()}

    shutil.copytree(excerpting, output / "serving/qa/2")
    export_function(output / "serving/tags/1", "tags", tags)
    export_function(output / "serving/shout/3", "shout", lambda t: {"loud": tf.strings.upper(t)})
    with start_server(output) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@contextlib.contextmanager
def opened(browser, server):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(server.url)
    yield page
    assert not [error for error in errors if "Failed to load resource" not in str(error)]
    assert all(url.startswith(f"{server.url}/") for url in urls)
    page.close()


@pytest.fixture
def page(browser, every_task):
    with opened(browser, every_task) as page:
        yield page


def settled(page):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def send(page, text):
    settled(page)
    page.fill("#box", text)
    page.press("#box", "Control+Enter")
    expect(page).to_have_title(f"{text} – clozeflow")


def switch(page, mode):
    link = page.get_by_role("navigation").get_by_role("link", name=mode)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


def assert_usable(page):
    """It passes axe's checks, fits a phone, and has made no markup of anyone's text."""
    settled(page)
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("body b, body i, body u, body img").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_sample_gets_its_excerpt_first_and_opens_in_context(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.get_by_role("link", name="What <u>builds</u> Scala?").click()
    answer = page.locator("#result > :first-child.answer:not(.weak)")
    expect(answer.locator(".short")).to_have_text("sbt")
    assert answer.locator("pre").inner_text() == "if ok:\n    sbt compile"
    link = answer.get_by_role("link", name="Tools › Building")
    expect(link).to_have_attribute("href", "https://wiki.example/sbt#building")
    answer.get_by_text("Read in context").press("Enter")
    expect(answer.locator(".post mark")).to_have_text(["To build, run <b>this</b>:", CODE])
    expect(answer.locator(".post td")).to_have_text(["-v", "says more", "1.2"])
    assert_usable(page)


def test_a_guess_looks_weak_and_no_answer_leads_to_the_nearest_pages(page):
    send(page, "How, maybe?")
    expect(page.locator(".answer.weak h2")).to_have_text("A weak guess · 55% sure")
    assert_usable(page)
    send(page, "Who waters the plants?")
    expect(page.locator("#result h2")).to_have_text(["I don't know.", "The nearest pages"])
    expect(page.locator("#result h3")).to_have_text(["Tools › Building", "17"])


def test_the_keyboard_alone_asks_and_the_address_holds_the_query(page):
    expect(page.locator("#box")).to_be_focused()
    page.keyboard.type("How to biuld a&b #1?\n")
    expect(page.locator("#status")).to_have_text("Searched for: How to build a&b #1?")
    page.get_by_role("link", name="See all the pages that match").press("Enter")
    expect(page.locator("#result h2")).to_have_text("2 results")
    page.get_by_role("link", name="scala").press("Enter")
    expect(page.locator("#result h2")).to_have_text("1 result")
    page.reload()
    expect(page.get_by_label("With all these tags")).to_have_value("scala")
    assert_usable(page)
    page.get_by_label("Whose id or path starts with").fill("other/")
    page.keyboard.press("Enter")
    expect(page.locator("#result p").first).to_have_text("Nothing matches with these filters.")
    page.evaluate("history.go(-3)")
    expect(page.locator(".answer")).to_be_visible()
    expect(page.locator("#box")).to_have_value("How to biuld a&b #1?")


def test_it_waits_gives_up_and_says_what_failed(page):
    status = page.locator("#status")
    page.clock.install()
    held = []
    page.route("**/*:predict", lambda route: held.append(route))
    page.reload()
    while not held:
        page.wait_for_timeout(20)
    expect(status).to_have_text("Waiting for the server…")
    page.clock.fast_forward(31_000)
    expect(status).to_have_text("No answer came within 30 seconds.")
    held.pop().abort()
    for reply, said in [
        (lambda route: route.fulfill(status=502, body="<h1>Bad"), "failed (HTTP 502)"),
        (lambda route: route.fulfill(body="<h1>Sign in"), "A proxy answered"),
        (lambda route: route.abort(), "cannot be reached"),
    ]:
        page.route("**/*:predict", reply)
        page.get_by_role("button", name="Try again").click()
        expect(status).to_contain_text(said)
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".samples")).to_be_visible()


def test_marks_go_into_the_log(page, every_task):
    every_task.request_log.unlink(missing_ok=True)
    send(page, "How to build?")
    for source, verdict in [("17", "Right"), ("Tools", "Right"), ("17", "Wrong")]:
        button = page.get_by_role("group", name=f"Mark {source}").get_by_text(verdict)
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
    asked, *marks = map(json.loads, every_task.request_log.read_text().splitlines())
    assert (asked["found"], asked["confidence"]) == (["tools/sbt.md", "17"], 0.9)
    assert [(mark.get("sources"), mark.get("wrong_sources")) for mark in marks] == [
        (["17"], None),
        (["tools/sbt.md"], None),
        (None, ["17"]),
    ]


def test_a_blank_gets_entities_which_a_context_changes(page):
    send(page, "_blank_ builds")
    names = page.locator("#result td:first-child")
    expect(names).to_have_text(["sbt", "maven", "m.01 (<u>Ant</u>)"])
    page.get_by_text("Filters").click()
    page.get_by_label("Names that it is about").fill("Java, <b>bolt</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_have_text("maven")
    expect(page.locator("#status")).to_contain_text("Did you mean <b>bold</b>?")
    best = page.locator("#result tbody tr").first
    expect(best.locator(".measure")).to_have_text(["72.0%", "1.10", "1.79"])
    _, sentence, context = (bar.bounding_box()["width"] for bar in best.locator(".bar").all())
    assert sentence / context == pytest.approx(1.10 / 1.79, abs=0.02)
    assert_usable(page)
    send(page, "no blank")
    expect(page.locator("#status")).to_have_text("This is no question.")


def test_tags_neighbours_and_any_other_task(page):
    send(page, "king")
    switch(page, "Related words")
    words = page.locator("#result td:first-child")
    expect(words).to_have_text(["queen", "man", "woman", "<i>café</i>"])
    page.get_by_role("link", name="queen").click()
    expect(words.first).to_have_text("king")
    send(page, "<img src=x>")
    expect(page.locator("#status")).to_have_text("<img src=x> is not in the vocabulary.")
    switch(page, "Tag")
    best = ["<b>docker</b>", "90.0%", "image, <i>layer</i>", "<u>Builds</u>; 5"]
    expect(page.locator("tbody tr:first-child td")).to_have_text(best)
    assert_usable(page)
    switch(page, "shout")
    send(page, "hello")
    expect(page.locator("#result td").last).to_have_text('"HELLO"')
    expect(page.locator("footer")).to_have_text("Version 3 of the shout model.")


def test_older_models_do_what_they_can(browser, blanks_only, tiny_output, tmp_path, start_server):
    shutil.copytree(blanks_only, tmp_path / "serving/qa/1")
    with start_server(tmp_path) as server, opened(browser, server) as page:
        expect(page.locator("nav a")).to_have_text(["Ask"])
        send(page, "What builds Scala?")
        expect(page.locator("#status")).to_contain_text("needs _blank_")
        send(page, "_blank_ builds")
        expect(page.locator(".verdict")).to_have_text("sbt")

        shutil.copytree(tiny_output / "serving/qa/1", tmp_path / "copy")
        (tmp_path / "copy").rename(tmp_path / "serving/qa/2")
        server.wait_for(lambda: server.http("/models")[1]["qa"]["version"] == "2")
        send(page, "What builds Scala?")
        expect(page.locator("#result mark")).to_have_text(["SBT"])
        page.goto(f"{server.url}/#do=search&q=sbt&tags=scala")
        expect(page.locator("#status")).to_contain_text("needs to be trained again")
