"""How soon the playground answers a control: python -m tests.benchmarks.bench_playground

Times run from the input event to the end of the browser frame that paints the result. The goals,
on two cores, are 100 ms for the first new picture and 500 ms for the final one. The longest pause
is the longest that the page left a 4 ms timer waiting meanwhile.
"""

import os
import platform
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from losses.widgets import Playground
from tests.browser.chromium import ADVICE, find_chromium, write_page

REPEATS = 15
GOALS = {"first": 100, "final": 500}

# The story, the slider, the two places between which it moves, and the networks that retrain.
CASES = [
    ("The ignored minority", "Imbalance", (4, 5), "both"),
    ("The collapse", "Learning rate", (4, 5), "both"),
    ("Chasing wrong labels", "Focusing γ", (2.25, 5), "one"),
    ("Chasing wrong labels", "Label noise", (0.2, 0.1), "both"),
    ("A tie with the decision rule", "Weight λ", (5, 6), "one"),
    ("A tie with the decision rule", "Seed", (1, 0), "both"),
]

# Reports each new run and each drawn frame, so that a frame of an older run is not counted.
WATCH_WORKER = """
window.Worker = class extends Worker {
  postMessage(settings) {
    this.asked = settings ? performance.now() : this.asked;
    super.postMessage(settings);
  }
  set onmessage(handle) {
    super.onmessage = (event) => {
      const { asked } = this;
      handle(event);
      if (event.data) window.onFrame?.(asked);
    };
  }
};
"""

# Moves a slider through `values`, one a frame, and times the answer to the last of them.
MOVE = """async (input, values) => {
  const stage = document.querySelector("[aria-busy]");
  const painted = () => new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  let [start, first, stall, last] = [Infinity, null, 0, performance.now()];
  const final = new Promise((resolve) => {
    window.onFrame = (asked) => {
      if (asked < start) return;
      first ??= painted();
      if (stage.getAttribute("aria-busy") === "false") resolve(painted());
    };
  });
  const pulse = setInterval(() => {
    stall = Math.max(stall, performance.now() - last);
    last = performance.now();
  }, 4);
  for (const [k, value] of values.entries()) {
    if (k) await new Promise(requestAnimationFrame);
    if (k === values.length - 1) start = performance.now();
    input.value = value;
    input.dispatchEvent(new Event("input"));
  }
  const end = await final;
  clearInterval(pulse);
  return { first: (await first) - start, final: end - start, stall };
}"""


def measure(page, story, label, moves):
    page.get_by_role("button", name=story).click()
    page.wait_for_selector(".lw-stage[aria-busy=false]")
    slider = page.get_by_label(label, exact=True)
    return [slider.evaluate(MOVE, moves[repeat % 2]) for repeat in range(REPEATS)]


def row(action, retrained, runs):
    cells = [action, retrained]
    for name in ("first", "final", "stall"):
        times = [run[name] for run in runs]
        missed = " (over the goal)" if statistics.median(times) > GOALS.get(name, 1e9) else ""
        cells.append(f"{statistics.median(times):.0f} / {max(times):.0f}{missed}")
    return f"| {' | '.join(cells)} |"


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        if (program := find_chromium(playwright)) is None:
            raise SystemExit(ADVICE)
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.add_init_script(WATCH_WORKER)
        page.goto(write_page(Path(folder, "page.html"), Playground()))
        print(
            f"Milliseconds, median / worst of {REPEATS}; Chromium {browser.version}, "
            f"{os.cpu_count()} cores, {platform.machine()}.\n"
        )
        print("| Action | Networks trained | First picture | Final picture | Longest pause |")
        print("|---|---|---|---|---|")
        for story, label, places, retrained in CASES:
            runs = measure(page, story, label, [[place] for place in places])
            print(row(f"{story}: {label}", retrained, runs))
        sweep = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1]
        story = "A tie with the decision rule"
        runs = measure(page, story, "Seed", [sweep, sweep[:-1]])
        print(row(f"{story}: the end of a drag of Seed", "both", runs))
        browser.close()


if __name__ == "__main__":
    main()
