"""Neo4j Browser in headless Chromium."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

SAVED = Path(__file__).parents[1] / "cypher" / "browser"
DROPPED_FILE = """([name, text]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], name));
    return transfer;
}"""


class Browser:
    def __init__(self, page):
        self.page = page

    def drop(self, file):
        transfer = self.page.evaluate_handle(DROPPED_FILE, [file.name, file.read_text()])
        for event in ("dragenter", "dragover", "drop"):
            self.page.get_by_test_id("activeEditor").dispatch_event(event, {"dataTransfer": transfer})

    def run(self, query):
        """The frame that shows the result."""
        self.type(":clear")
        expect(self.page.get_by_test_id("frame")).to_have_count(0)
        self.type(query)
        frame = self.page.get_by_test_id("frame").first
        frame.locator(
            "[data-testid=cypherFrameSidebarTable], [data-testid=cypherFrameErrorMessage]"
        ).wait_for()
        expect(frame.get_by_test_id("cypherFrameErrorMessage")).to_have_count(0)
        return frame

    def screenshot(self, query, path):
        frame = self.run(query)
        frame.get_by_title("Fullscreen").click()
        frame.get_by_label("zoom-to-fit").click()
        self.page.wait_for_timeout(2000)
        self.page.screenshot(path=path)

    def type(self, text):
        self.page.get_by_test_id("activeEditor").locator(".view-lines").click()
        self.page.keyboard.insert_text(text)
        self.page.get_by_test_id("editor-Run").click()


@contextmanager
def neo4j_browser(status):
    """Logged in, and with the style sheet."""
    # The page asks outside hosts for fonts and scripts.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline) as chromium,
    ):
        page = chromium.new_page(viewport={"width": 1400, "height": 900})
        page.goto(f"{status['http']}/browser/")
        page.get_by_test_id("username").fill(status["user"])
        page.get_by_test_id("password").fill(Path(status["password_file"]).read_text())
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").wait_for()
        browser = Browser(page)
        browser.drop(SAVED / "nosograph.grass")
        yield browser
