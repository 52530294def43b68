"""How fast the page for a reader's own predictions opens 100,000 rows, and redraws them.

Run ``make bench OF=predictions``. Every figure is the processor time of the page's main thread,
which a busy machine inflates far less than a clock's. It also counts how often the page suspects
the columns of a sound model, and of one whose two lowest grades are swapped.
"""

import itertools
import os
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from scipy import special

from losses.widgets import DecisionExplorer
from losses.widgets._base import SCRIPTS
from losses.widgets._join import join
from tests.benchmarks.bench_widgets import cpu_seconds
from tests.browser.chromium import ADVICE, SWITCHES, find_chromium, write_page
from tests.browser.own_file import predictions

N_ROWS = 100_000
# Each control with values that the page has not yet seen, so that no result is remembered.
CHANGES = {
    "A cost, no threshold": ("true grade 0, answer grade 1", [3, 5, 4, 2]),
    "Threshold": ("Referral threshold", range(12, 60, 12)),
    "Sensitivity": ("Sensitivity", [40, 45]),
    "A cost": ("true grade 1, answer grade 0", [3, 5, 4, 2]),
    "Refer from": ("Refer from", [0]),
    "Calibration": ("Calibration", ["temperature", "none", "auto"]),
    "Fit on half": ("Fit on", ["half"]),
}
CHANGE = """(input, value) => {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}"""
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def measure(browser, address, file):
    """Return the milliseconds to open the file, and for each change."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(address)

    def timed(act, *arguments):
        before = cpu_seconds(session, "Task")
        act(*arguments)
        page.evaluate(PAINTED)
        return 1000 * (cpu_seconds(session, "Task") - before)

    def load():
        page.locator("input[type=file]").set_input_files(file)
        page.locator(".lw-tiles dd").first.wait_for()

    times = [("Open the file", timed(load))]
    for name, (label, values) in CHANGES.items():
        control = page.get_by_label(label, exact=True).element_handle()
        control.evaluate("() => {}")  # the first call compiles Playwright's own script
        for value in values:
            times.append((name, timed(control.evaluate, CHANGE, str(value))))
    page.close()
    return pd.Series([time for _, time in times], [name for name, _ in times])


def count_suspicions(browser):
    script, (csv, reading) = join(SCRIPTS / f"decisions/{it}.js" for it in ("csv", "reading"))
    page, rng, stopped = browser.new_page(), np.random.default_rng(0), []
    page.evaluate(f"""() => {{
      {script}
      window.stops = (text) => !{reading}.read("", {csv}.parseTable(text), 0, []).analysis;
    }}""")
    for n_rows, noise, size, _ in itertools.product([100, 1000], [0.75, 2], [2, 5, 8], range(50)):
        shares = special.softmax(-np.log(2) * np.arange(size))
        labels = rng.choice(size, n_rows, p=shares)
        seen = rng.normal(labels, noise)[:, None]  # the model's reading of the grade
        logits = rng.normal(np.log(shares) - ((seen - range(size)) / noise) ** 2 / 2, 0.3)
        probs = special.softmax(logits, 1).round(4)
        tables = (pd.DataFrame(p, labels) for p in (probs, probs[:, [1, 0, *range(2, size)]]))
        texts = [table.to_csv(index_label="label") for table in tables]
        stopped.append([noise, *page.evaluate("(texts) => texts.map(stops)", texts)])
    counts = pd.DataFrame(stopped, columns=["noise in grades", "sound", "swapped"])
    print(f"\nFiles stopped, of {len(counts) // 2}:\n{counts.groupby('noise in grades').sum()}")


def main():
    columns = ["Grades", "Open the file", *CHANGES]
    print(f"| {' | '.join(columns)} |\n|{'--:|' * len(columns)}")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        program = find_chromium(playwright) or sys.exit(ADVICE)
        browser = playwright.chromium.launch(executable_path=program, args=SWITCHES)
        widget = DecisionExplorer(decision="min_cost", calibration="auto")
        address, file = write_page(Path(folder, "page.html"), widget), Path(folder, "rows.csv")
        for size in 2, 5, 8:
            labels, probs = predictions(N_ROWS, size)
            pd.DataFrame(probs).add_prefix("p").assign(label=labels).to_csv(file, index=False)
            openings = pd.concat([measure(browser, address, file) for _ in range(3)], axis=1)
            times = openings.median(axis=1).groupby(level=0, sort=False).max()
            print(f"| {size} | {' | '.join(f'{time:.0f}' for time in times)} |", flush=True)
        print(f"\nMilliseconds for {N_ROWS:,} rows: a control's slowest change, median of 3 runs.")
        print(f"Chromium {browser.version}, {platform.machine()}, {os.cpu_count()} cores")
        count_suspicions(browser)


if __name__ == "__main__":
    main()
