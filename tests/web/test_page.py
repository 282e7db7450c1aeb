"""The page in a real browser. What is asserted holds for any weights."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import word
from support.serving import PARAGRAPHS, PATIENCE, SHORT, captions, serving

from crosshead import formats

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
MARKUP = "<img src=x onerror=alert(1)> <script>alert(2)</script> &amp;"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
PAST_THE_EDGE = """[...document.querySelectorAll("body *")]
    .filter((e) => e.getBoundingClientRect().right > innerWidth + 0.5)
    .map((e) => e.id || e.className || e.tagName)"""


@pytest.fixture(scope="module")
def context():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[loopback_only])
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        context.set_default_timeout(PATIENCE * 1000)
        yield context
        browser.close()


@pytest.fixture
def page(context, server):
    """Fails the test on a script error, an alert, a breach of the policy or an outside request."""
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.on("request", lambda r: "http://127.0.0.1:" in r.url or faults.append(r.url))
    page.goto(server.url)
    yield page
    page.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def headings(page):
    """The new headings, once all are named."""
    expect(page.locator("article")).to_have_attribute("aria-busy", "false")
    return page.locator(".heading").all_text_contents()


def openings(page):
    """For each section, which of the paragraphs it starts with."""
    headings(page)
    return list(map(PARAGRAPHS.index, page.locator("section p:first-child").all_text_contents()))


def slide(page, step):
    headings(page)
    page.get_by_role("slider").fill(str(step))
    return headings(page)


def paste(page, text):
    page.get_by_label("Your text").fill(text)
    button(page, "Add headings").click()


def choose(page, name, data):
    buffer = data.encode() if isinstance(data, str) else data
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": buffer})


def rename(page, index, text):
    page.locator(".heading").nth(index).click()
    page.get_by_role("textbox", name="Heading").fill(text)
    page.keyboard.press("Enter")


def download(page):
    with page.expect_download() as started:
        button(page, "Download").click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def copy(page, name):
    button(page, name).click()
    expect(page.get_by_role("status")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_from_paste_through_edit_to_download(page):
    paste(page, SHORT)
    assert len(slide(page, 2)) == 3
    rename(page, 1, "My own heading")
    page.locator(".heading").nth(2).click()
    alternative = page.locator(".alternatives button").last
    picked = alternative.text_content()
    alternative.click()
    shown = headings(page)
    assert shown[1:] == ["My own heading", picked]
    assert page.locator("nav a").all_text_contents() == shown

    name, data = download(page)
    assert name == "pasted text.md"
    assert re.findall(r"(?m)^## (.*)", data.decode()) == shown
    assert re.sub(r"(?m)^## .*\n\n", "", data.decode()) == SHORT
    assert copy(page, "Copy Markdown") == data.decode()


def test_boundaries_move_are_named_again_and_outlast_the_slider(page, model):
    paste(page, SHORT)
    slide(page, 0)
    page.locator(".gap").nth(1).click()
    assert openings(page) == [0, 2]
    button(page, "Move down").click()
    assert openings(page) == [0, 3]
    expected = model.outline(SHORT, cuts=[SHORT.index(PARAGRAPHS[3])]).sections
    assert headings(page) == [section.heading for section in expected]
    unsure = [flag.is_visible() for flag in page.locator(".flag").all()]
    assert unsure[0] == (expected[0].confidence < 0.25)

    page.get_by_role("textbox", name="Heading").fill("Mine")
    assert slide(page, 5)[2] == "Mine"
    assert openings(page) == [0, 1, 3, 4, 5]
    assert slide(page, 0)[1:] == ["Mine"]

    button(page, "Mine").click()
    button(page, "Remove").click()
    assert openings(page) == [0]
    button(page, "Undo").click()
    assert headings(page)[1:] == ["Mine"]
    button(page, "Redo").click()
    assert openings(page) == [0]


def test_the_words_behind_a_heading_are_marked(page):
    text = "😀😀 " + PARAGRAPHS[2]
    paste(page, text)
    page.locator(".heading").click()
    expect(page.locator(".evidence")).to_contain_text("Drawn from")
    marks = []
    for alternative in page.locator(".alternatives button").all():
        alternative.click()
        marks += page.locator("mark").all_text_contents()
        assert page.locator("section > div").text_content() == text
    assert marks
    assert all(re.search(rf"\b{re.escape(mark)}\b", text) for mark in marks)


def test_markup_stays_text(page):
    text = f"# Own \\<b>\n\n{PARAGRAPHS[0]} `{MARKUP}`\n\n{PARAGRAPHS[2]}\n"
    choose(page, "<img src=x>.md", text)
    slide(page, 1)
    rename(page, 0, MARKUP)
    assert page.locator("nav a").all_text_contents() == ["Own <b>", MARKUP]
    expect(page.locator("article p").first).to_contain_text(MARKUP)
    expect(page.locator("#file-name")).to_have_text("<img src=x>.md")
    assert page.locator("main :is(img, script, b)").count() == 0
    fonts = "nodes => new Set(nodes.map(node => getComputedStyle(node).color)).size"
    assert page.locator("h2.authors, .heading").evaluate_all(fonts) == 2
    blocks = formats.read(download(page)[1], "a.md").blocks
    assert [block.text for block in blocks if block.kind == "heading"] == ["Own <b>", MARKUP]


def test_by_keyboard_alone(page):
    def tab_to(name, key="Tab"):
        for _ in range(30):
            page.keyboard.press(key)
            if page.locator(":focus").and_(name).count():
                return
        raise AssertionError("not reached by Tab")

    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.insert_text(SHORT)
    page.keyboard.press("Control+Enter")
    headings(page)
    tab_to(page.get_by_role("slider"), "Shift+Tab")
    page.keyboard.press("Home")
    tab_to(page.locator("nav a"))
    page.keyboard.press("Enter")
    expect(page.locator(".heading")).to_be_focused()
    for key in ("Tab", "Enter", "Alt+ArrowDown", "H", "i", "Enter"):
        page.keyboard.press(key)
    assert (openings(page), headings(page)[1]) == ([0, 2], "Hi")
    for key in ("Enter", "x", "Escape"):
        page.keyboard.press(key)
    expect(button(page, "Hi")).to_be_focused()
    for _ in range(2):
        page.keyboard.press("Control+z")
    assert openings(page) == [0, 1]


def test_a_dropped_word_file_comes_back_as_one(page):
    data = word.docx(*map(word.paragraph, PARAGRAPHS[:2]))
    transfer = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "Résumé.docx"));
            return transfer;
        }""",
        list(data),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})
    rename(page, 0, "Rock & fire")
    name, written = download(page)
    first = formats.read(written, name).blocks[0]
    assert (name, first.kind, first.text) == ("Résumé.docx", "heading", "Rock & fire")


def test_a_table_gets_a_title_column(page):
    choose(page, "rows.csv", f'text\n"{PARAGRAPHS[0]}"\n"{PARAGRAPHS[2]}"\n')
    first, _ = headings(page)
    page.locator(".heading").nth(1).click()
    button(page, "Remove").click()
    rows = download(page)[1].decode().replace('"', "").splitlines()
    assert rows == ["text,title", f"{PARAGRAPHS[0]},{first}", f"{PARAGRAPHS[2]},"]


def test_chapters_on_a_phone_in_the_dark(page):
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 640})
    choose(page, "talk.srt", captions())
    slide(page, 2)
    rename(page, 0, "W" * 60)
    page.locator(".heading").last.click()
    assert page.evaluate(colour) != light
    assert page.evaluate(PAST_THE_EDGE) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    chapters = copy(page, "Copy chapters").splitlines()
    assert (chapters[0], len(chapters)) == ("00:00 " + "W" * 60, 3)


def test_errors_are_words_and_leave_the_text_alone(page, model):
    alert = page.get_by_role("alert")
    with serving(model, token="sesame", max_bytes=10_000) as server:
        page.goto(server.url)
        paste(page, SHORT * 4)
        expect(alert).to_contain_text("--max-mb")
        expect(page.get_by_label("Your text")).to_have_value(SHORT * 4)

        button(page, "Try the example").click()
        page.get_by_role("textbox", name="Token").fill("sesame")
        page.keyboard.press("Enter")
        rename(page, 0, "Mine")
        choose(page, "broken.docx", b"PK\x03\x04")
        expect(alert).to_contain_text("broken.docx")
    button(page, "Download").click()
    expect(alert).to_contain_text("does not answer")
    assert headings(page)[0] == "Mine"
