"""The playground on a page: its worker, its link and its layout."""

import pytest
from playwright.sync_api import expect

from losses.widgets import Playground
from losses.widgets._base import SCRIPTS
from losses.widgets._join import join_module
from tests.browser.playground import open_modules, settings_of
from tests.browser.probe import CONTROLS, picture, press, readout

UNUSUAL = {
    "dataset": "grades",
    "imbalance": 7.5,
    "noise": 0.123,
    "seed": 2**31 - 1,
    "loss": "regularized_focal",
    "gamma": 1 / 3,
    "class_weights": "effective",
    "lambd": 1000,
    "M": [[1e-7 * i + 1e8 * j for j in range(5)] for i in range(5)],
    "class_names": ["a&b=c", "50% x_y", "#né", "+", "0"],
    "model": "linear",
    "optimizer": "sgd",
    "lr": 1e-4,
    "decision": "prior_corrected",
    "baseline_decision": "min_cost",
}

# Written at version 1. Links that readers have shared must go on working.
SHARED = (
    "?playground=1&imbalance=3&noise=0.1&seed=4&gamma=1.5&lambd=10&lr=0.05&M=0_1_2x3_0_4x5_6.5_0"
    "&dataset=blobs&loss=focal&class_weights=none&optimizer=adam&decision=argmax"
    "&baseline_decision=argmax"
)

# Renders the module as a notebook does: imported by itself, on a model that is not the book's.
IN_A_NOTEBOOK = """async ([source, state]) => {
  const module = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const events = new EventTarget();
  window.model = {
    get: (key) => state[key],
    set(key, value) {
      state[key] = value;
      events.dispatchEvent(new Event(`change:${key}`));
    },
    save_changes() {},
    on: (name, listener) => events.addEventListener(name, listener),
    off: (name, listener) => events.removeEventListener(name, listener),
  };
  const el = document.querySelector("main");
  el.replaceChildren();
  window.dispose = module.default.render({ model, el });
}"""


@pytest.fixture(scope="module")
def evaluate(context):
    return open_modules(context, "link", "settings", "session").evaluate


def test_the_page_and_python_allow_the_same_settings(evaluate):
    traits = Playground.class_traits()
    assert sorted(evaluate("FIELDS")) == sorted(settings_of()) == sorted(UNUSUAL)
    for name, options in evaluate("CHOICES").items():
        assert set(options) == set(traits[name].options)
    for name, limits in evaluate("RANGES").items():
        assert limits == [traits[name].low, traits[name].high]


def test_a_link_keeps_every_setting_and_the_rest_of_the_address(evaluate):
    link = evaluate("(it) => LINK.write('file:///book/page.html?highlight=a#heading', it)", UNUSUAL)
    assert link.startswith("file:///book/page.html?highlight=a&") and link.endswith("#heading")
    assert evaluate("(link) => LINK.read(link)", link) == {"settings": UNUSUAL}
    assert evaluate("LINK.read('file:///book/page.html?gamma=1#playground')") == {}


@pytest.mark.parametrize(
    ("good", "bad", "reason"),
    [
        ("playground=1", "playground=3", "version"),
        ("playground=1", "playground=2", "model is missing"),
        ("playground=1", "playground=2&model=linear&class_names=a", "does not have 3 names"),
        ("&M=0_1_2x3_0_4x5_6.5_0", "", "M is missing"),
        ("6.5_0", "6.5_", "M is not a 3 by 3"),
        ("6.5_0", "-1_0", "M is not a 3 by 3"),
        ("6.5_0", "Infinity_0", "M is not a 3 by 3"),
        ("=blobs", "=grades", "M is not a 5 by 5"),
        ("=blobs", "=constructor", "dataset has an unknown value"),
        ("gamma=1.5", "gamma=two", "gamma is not a number"),
        ("gamma=1.5", "gamma=+", "gamma is not a number"),
        ("imbalance=3", "imbalance=1e9", "imbalance is not a number from 1 to 100"),
        ("seed=4", "seed=0.5", "seed is not a whole number"),
    ],
)
def test_a_bad_link_is_refused_with_its_reason(evaluate, good, bad, reason):
    found = evaluate("(link) => LINK.read(link)", "file:///page.html" + SHARED.replace(good, bad))
    assert list(found) == ["fault"] and reason in found["fault"]


def test_a_link_that_is_cut_short_anywhere_is_refused(evaluate):
    cuts = [f"file:///page.html{SHARED[:end]}" for end in range(len("?playground"), len(SHARED))]
    assert all("fault" in found for found in evaluate("(links) => links.map(LINK.read)", cuts))


def test_the_address_follows_the_controls_and_brings_them_back(show, page):
    widget = show(Playground())
    start, address = picture(widget), page.url
    page.wait_for_timeout(450)
    assert page.url == address and "?" not in address

    page.goto(f"{address}{SHARED}#heading")
    expect(widget.get_by_label("true C, answer B")).to_have_value("6.5")
    expect(widget.locator("code")).to_contain_text("FocalLoss(gamma=1.5)")
    entries = page.evaluate("history.length")
    widget.get_by_label("Seed", exact=True).fill("5")
    changed = picture(widget)
    renewed = SHARED.replace("playground=1", "playground=2").replace("&loss", "&model=network&loss")
    expect(page).to_have_url(f"{address}{renewed.replace('seed=4', 'seed=5')}#heading")
    assert page.evaluate("history.length") == entries
    assert widget.get_by_role("link").get_attribute("href") + "#heading" == page.url
    page.reload()
    assert picture(widget) == changed != start

    page.goto(address + SHARED[:-3])
    expect(widget.get_by_role("alert").first).to_contain_text("The link was not used: base")
    assert picture(widget) == start


def test_back_and_forward_keep_the_address_and_the_picture_together(show, page):
    widget = show(Playground(model="linear"))
    stops = []
    for heading, seed in ("a", "0"), ("b", "3"), ("c", "5"):
        page.evaluate("(heading) => { location.hash = heading; }", heading)
        widget.get_by_label("Seed", exact=True).fill(seed)
        stops.append((picture(widget), page.url))
    assert len({drawn for drawn, _ in stops}) == 3
    for move, stop in (page.go_back, 1), (page.go_back, 0), (page.go_forward, 1):
        move()
        assert (picture(widget), page.url) == stops[stop]


def test_a_story_stays_over_its_own_problem_alone(show):
    widget = show(Playground())
    story = widget.locator(".lw-story")
    height = story.bounding_box()["height"]
    widget.get_by_label("Loss", exact=True).select_option("focal")
    expect(story).to_contain_text("Class C is rare")
    for change in (
        lambda: widget.get_by_label("Data set").select_option("grades"),
        lambda: widget.get_by_label("Imbalance", exact=True).press("Home"),
        lambda: widget.get_by_label("true C, answer A").fill("2"),
    ):
        press(widget, "The ignored minority")
        change()
        expect(story).to_have_text("Pick a story above, or move any control.")
        assert story.bounding_box()["height"] == height


def test_in_a_notebook_it_leaves_the_address_alone_and_stops_its_worker(show, page):
    widget = show(Playground())
    default = picture(widget).replace("Link to these settings", "")
    page.evaluate("(query) => history.replaceState(null, '', query)", SHARED)
    address = page.url
    with page.expect_worker() as started:
        page.evaluate(IN_A_NOTEBOOK, [join_module(SCRIPTS / Playground._script), settings_of()])
    assert picture(widget) == default
    expect(widget.get_by_role("link")).to_have_count(0)

    page.evaluate("model.set('dataset', 'grades')")  # Python's matrix comes a message later
    assert "grade 4" in picture(widget)
    page.wait_for_timeout(450)
    assert page.url == address
    with started.value.expect_event("close"):
        page.evaluate("dispose()")


def test_stale_runs_are_dropped(evaluate):
    sent, shown = evaluate(
        """() => {
          const [sent, shown] = [[], []];
          let worker;
          window.Worker = class {
            constructor() { worker = this; }
            postMessage(message) { sent.push(message); }
          };
          const session = startSession("", ({ name }, final) => shown.push([name, final]));
          const reply = (name, done = false) => worker.onmessage({ data: { name, done } });
          for (const settings of "abc") session.train(settings);
          reply("a, first");
          reply("c, first");
          session.train("d");
          reply("c, last", true);
          reply("d, first");
          reply("d, last", true);
          return [sent, shown];
        }"""
    )
    assert sent == ["a", "c", None, "d", None]
    assert shown == [
        ["a, first", False],
        ["c, first", False],
        ["d, first", False],
        ["d, last", True],
    ]


def test_a_drag_ends_on_the_picture_of_its_last_value(show, page):
    widget = show(Playground(loss="focal", gamma=5))
    expected = picture(widget)
    assert len(page.workers) == 1
    slider = widget.get_by_label("Focusing γ", exact=True)
    slider.press("Home")
    assert picture(widget) != expected
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 12)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 12, steps=12)
    page.mouse.up()
    assert picture(widget) == expected


def test_on_a_phone_both_pictures_stay_in_view_and_never_cover_the_focus(show, page):
    widget = show(Playground(dataset="grades", loss="regularized_focal"), width=390)
    page.set_viewport_size({"width": 390, "height": 664})
    picture(widget)
    count = widget.locator(f".lw-bench {CONTROLS}").count()
    widget.get_by_label("Loss", exact=True).focus()
    for key in ["Tab"] * (count - 1) + ["Shift+Tab"] * (count - 1):
        page.keyboard.press(key)
        assert page.evaluate(
            """() => {
              const focus = document.activeElement.getBoundingClientRect();
              const boxes = [...document.querySelectorAll("canvas")].map((it) => {
                return it.getBoundingClientRect();
              });
              return boxes.every((box) => box.top >= 0 && box.bottom < focus.top);
            }"""
        ), page.evaluate("document.activeElement.outerHTML")


def test_the_pictures_follow_the_theme(show, page):
    widget = show(Playground())
    light = picture(widget)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert picture(widget) != light
    page.evaluate("document.documentElement.dataset.theme = 'light'")
    assert picture(widget) == light


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        (UNUSUAL | {"lr": 10}, "On the right, training diverged: lower the learning rate."),
        ({"loss": "focal", "gamma": 0.1, "lr": 10, "noise": 0.5}, "On the right a case costs"),
        ({"loss": "cost", "M": [[0] * 3] * 3}, "The least possible is 0."),
    ],
    ids=["divergence", "saturation", "no costs"],
)
def test_extreme_settings_give_words_and_no_nonsense(show, settings, sentence):
    widget = show(Playground(**settings))
    picture(widget)
    assert not any(word in widget.inner_text() for word in ("NaN", "Infinity", "∞", "undefined"))
    assert sentence in readout(widget)
    press(widget, "The ignored minority")
    picture(widget)
    assert "diverged" not in widget.inner_text()
