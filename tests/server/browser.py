"""Headless Chromium, with nothing of its own on the network. Tests get it as the fixture `browser`."""

import contextlib
import os
import shutil
import signal
import subprocess
import time

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# As Playwright would start it. A page that is behind another must keep its timers.
_SHARED = [
    "--headless",
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-breakpad",
    "--hide-scrollbars",
    "--password-store=basic",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--no-startup-window",
    "--remote-debugging-port=0",
]
DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 360, "height": 740}
PATIENCE = 20_000


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextlib.asynccontextmanager
async def chromium():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        try:
            yield browser
        finally:
            await browser.close()


@contextlib.contextmanager
def chromium_process(profile):
    """Yields its address. Each test has an event loop of its own, so they share the process and not a connection."""
    command = [find_chromium(), *FLAGS, *_SHARED, f"--user-data-dir={profile}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as process:
        try:
            announced = profile / "DevToolsActivePort"
            while not (announced.exists() and "\n" in announced.read_text()):
                assert process.poll() is None, "Chromium did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{announced.read_text().split()[0]}"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Browser:
    """Each page that it opens is another person's, with cookies of its own. `errors` are their scripts'."""

    def __init__(self, connection):
        self._connection = connection
        self.errors = []

    async def page(self, size=DESKTOP, **options):
        context = await self._connection.new_context(viewport=size, **options)
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: self.errors.append(error.error))
        return await context.new_page()

    async def signed_in(self, site, path="/", role="admin", tenant="acme", size=DESKTOP, **key_options):
        page = await self.page(size, base_url=site.url)
        await page.goto(path)
        await sign_in_on(page, await site.key(role, tenant, **key_options))
        return page


async def sign_in_on(page, key):
    await page.get_by_label("Your key").fill(key)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")


async def check_page(page, name=None):
    """At both sizes: axe finds nothing, and nothing is wider than the screen.

    With CORRIDOR_SCREENSHOTS=FOLDER, a page that has a name is saved there.
    """
    from axe_playwright_python.async_playwright import Axe

    if not await page.evaluate("'axe' in window"):
        await page.evaluate(Axe().axe_script)
    before = page.viewport_size
    for label, size in (("desktop", DESKTOP), ("phone", PHONE)):
        await page.set_viewport_size(size)
        if name and (folder := os.environ.get("CORRIDOR_SCREENSHOTS")):
            await page.screenshot(path=f"{folder}/{name}-{label}.png", full_page=True)
        found = await page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(it => it.violations)")
        faults = [(fault["id"], node["target"], node["failureSummary"]) for fault in found for node in fault["nodes"]]
        assert not faults, f"{page.url} on a {label}: {faults}"
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} is too wide"
    await page.set_viewport_size(before)
