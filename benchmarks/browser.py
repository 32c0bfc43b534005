"""Time a built site in Chromium: `python benchmarks/browser.py SITE`.

Each figure is the median of several visits with an empty cache, over a local server that does not
compress. Times come from the page's own clock and end when the result has been drawn.
"""

import argparse
import shutil
import statistics
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

TARGETS = {
    "front page": 300,
    "largest page": 2000,
    "explorer": 1500,
    "earlier": 1000,
    "filter": 100,
    "search": 300,
}

# Resolves, with the time, in the first frame after the one in which an element appears.
SHOWN = """window.shown = (selector) => new Promise((resolve) => {
  const look = () => document.querySelector(selector)
    ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
});
if (/explorer|compare/.test(location.pathname)) window.ready = shown(".tool[aria-busy=false]");"""

ENTER = """async ([field, value, result]) => {
  const input = document.querySelector(field);
  const start = performance.now();
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return (await shown(result)) - start;
}"""

BYTES = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""

# The last failure, or else the last test, gives values that the site really has.
SAMPLE = """async () => {
  const board = await (await opboard.load("assets/js/data.js")).board();
  const row = board.rows.outcome.findLastIndex((outcome) => board.outcomes.cause[outcome]);
  const test = board.test(row < 0 ? board.size - 1 : row);
  const runs = { runs: board.runs.length, earlier: (board.runs.at(-2) ?? board.runs[0]).id };
  return { ...test, ...(await board.text(test)), tests: board.size, ...runs };
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def visit(browser, url):
    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.add_init_script(SHOWN)
    page.goto(url)
    return page


def measure(browser, base, test):
    """One figure of each kind, keyed by its name and unit."""
    pasted = f"FAILED {test['classname']}::{test['name']} - Error"
    phrase = (test["message"] or "").split("\n")[0][-40:]

    with visit(browser, f"{base}explorer.html") as page:
        yield ("explorer ready", "ms"), page.evaluate("ready")
        filters = {name: (name, test[name]) for name in ("backend", "op", "dtype", "cause")}
        filters |= {"one letter": ("q", "t"), "pasted id": ("q", pasted), "phrase": ("q", phrase)}
        for label, (name, value) in filters.items():
            if value:
                field, done = f"#explorer [name={name}]", ".tool[aria-busy=false]"
                yield (f"filter by {label}", "ms"), page.evaluate(ENTER, [field, value, done])
                yield ("filter cleared", "ms"), page.evaluate(ENTER, [field, "", done])

    with visit(browser, f"{base}explorer.html?{urlencode({'run': test['earlier']})}") as page:
        yield ("earlier night ready", "ms"), page.evaluate("ready")

    with visit(browser, f"{base}compare.html") as page:
        yield ("compare ready", "ms"), page.evaluate("ready")

    # Each is the first search of a visit, so it includes loading the data.
    for label, text, result in [
        ("an op", test["op"], "#search-results a"),
        ("a pasted id", pasted, "#search-results .detail"),
        ("a phrase", phrase, "#search-results .detail"),
    ]:
        with visit(browser, f"{base}index.html") as page:
            page.wait_for_load_state("networkidle")
            yield ("front page", "KB"), page.evaluate(BYTES) / 1000
            if text:
                page.focus("#search")
                yield (f"search for {label}", "ms"), page.evaluate(ENTER, ["#search", text, result])


def figures_of(site, repeat):
    handler = partial(QuietHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with visit(browser, f"{base}explorer.html") as page:
            test = page.evaluate(SAMPLE)
        print(f"{test['tests']:,} tests, {test['runs']} runs", file=sys.stderr)
        samples = {}
        for _ in range(repeat):
            for name, value in measure(browser, base, test):
                samples.setdefault(name, []).append(value)
        server.shutdown()
    largest = max(path.stat().st_size for path in site.rglob("*.html")) / 1000
    medians = {name: statistics.median(values) for name, values in samples.items()}
    return medians | {("largest page", "KB"): largest}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    if not (arguments.site / "explorer.html").is_file():
        parser.error(f"{arguments.site} is not a built site")

    for (name, unit), value in sorted(figures_of(arguments.site, arguments.repeat).items()):
        target = next((limit for kind, limit in TARGETS.items() if name.startswith(kind)), None)
        verdict = f", {'under' if value < target else 'NOT under'} {target:,}" if target else ""
        print(f"{name}: {value:,.0f} {unit}{verdict}")


if __name__ == "__main__":
    main()
