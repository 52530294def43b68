"""How soon EyesExplorer has retrained: python -m tests.benchmarks.bench_eyes_explorer

The times are those of ``bench_playground``, and the goal for the final picture is 2,000 ms. Each
move is to a new setting, since the widget remembers the models of earlier ones. Processor time is
that of the page and its worker together, which a busy machine inflates far less.
"""

import os
import platform
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from losses.widgets import EyesExplorer
from tests.benchmarks.bench_playground import MOVE, WATCH_WORKER
from tests.browser.chromium import ADVICE, SWITCHES, find_chromium, write_page

# Each slider, and the places to which it moves.
MOVES = {"Cost weight λ": [1, 2, 6, 5, 4], "Focusing γ": [0.5, 1, 2, 3, 5]}


def processor_ms(session):
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    return 1000 * sum(it["cpuTime"] for it in processes if it["type"] == "renderer")


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        if (program := find_chromium(playwright)) is None:
            raise SystemExit(ADVICE)
        browser = playwright.chromium.launch(executable_path=program, args=SWITCHES)
        session = browser.new_browser_cdp_session()
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.add_init_script(WATCH_WORKER)
        page.goto(write_page(Path(folder, "page.html"), EyesExplorer()))
        page.wait_for_selector("[aria-busy=false]")
        opening = page.evaluate("performance.now()")
        print(
            f"Milliseconds, median / worst; Chromium {browser.version}, {os.cpu_count()} cores, "
            f"{platform.machine()}.\nOpening the page, which trains both losses: {opening:.0f}.\n"
        )
        print("| Slider | First picture | Final picture | Longest pause | Processor time |")
        print("|---|---|---|---|---|")
        for label, places in MOVES.items():
            runs = []
            for place in places:
                before = processor_ms(session)
                times = page.get_by_label(label, exact=True).evaluate(MOVE, [place])
                runs.append(times | {"processor": processor_ms(session) - before})
            columns = [[run[name] for run in runs] for name in runs[0]]
            cells = [f"{statistics.median(it):.0f} / {max(it):.0f}" for it in columns]
            print(f"| {label} | {' | '.join(cells)} |")
        browser.close()


if __name__ == "__main__":
    main()
