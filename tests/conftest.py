"""A real browser, for the tests of the site and of the interactive figures."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

# The shell is Chromium without its windows, so it opens a tab in less time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium. Without one the test is skipped, or fails if `CI` is set."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium for the browser tests: install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A new tab. A script error, a missing file or a request to another host fails the test."""
    faults = []

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def note(message):
        if message.type == "error":
            faults.append(f"console: {message.text} ({message.location['url']})")

    tab = browser.new_page(viewport={"width": 1440, "height": 900})
    tab.route(is_outside, refuse)
    tab.on("console", note)
    tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    yield tab
    tab.close()
    assert not faults
