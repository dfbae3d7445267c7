from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts in an empty directory, so that plain file names are safe."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def browser():
    import browser  # Only these tests need Selenium.

    started = browser.Firefox() if browser.GECKODRIVER else browser.Chromium()
    yield started
    started.driver.quit()


@pytest.fixture
def page(browser):
    """The browser. Whatever a test does with it, no message and no request may result."""
    yield browser
    assert browser.console() == []
    asked = {address.split("#")[0] for address in browser.requests()}
    assert asked - {"data:,", "about:blank"} <= {Path("report.html").resolve().as_uri()}
