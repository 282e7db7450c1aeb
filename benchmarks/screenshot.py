"""Retake the README's picture of the page. Needs Chromium.

python benchmarks/screenshot.py docs/images/page.png
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright
from serve import running_server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--heading", type=int, default=1, help="the one to open, from 0")
    options = parser.parse_args()
    with running_server() as (port, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 900})
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_role("button", name="Try the example").click()
        page.locator(".heading").nth(options.heading).click()
        page.wait_for_selector(".evidence:not(:empty)")
        page.get_by_role("textbox", name="Heading").press("End")
        page.screenshot(path=options.output)


if __name__ == "__main__":
    main()
