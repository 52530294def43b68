"""DecisionExplorer on a reader's file: what it reads, what it asks and what it refuses."""

import dataclasses
import itertools
import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix

from losses.lab._scoring.calibration import calibrate
from losses.widgets import DecisionExplorer
from losses.widgets._base import SCRIPTS
from losses.widgets._join import join
from losses.widgets._traits import MAX_CLASSES
from tests.browser.own_file import (
    COSTS,
    GRADES,
    choose,
    confusion,
    costs,
    download,
    obstacle,
    predictions,
    printed_answers,
    problem,
    referral_errors,
    upload,
)
from tests.browser.probe import collisions, markup, overflow, picture, press, readout
from tools.notebooks import ROOT

CLEAN = "label,p0,p1,p2\n0,0.7,0.2,0.1\n1,0.2,0.7,0.1\n2,0.5,0.25,0.25\n2,0.1,0.1,0.8\n"
CLEAN_CONFUSION = [1, 0, 0, 0, 1, 0, 1, 0, 1]
DROP = """(zone, text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.csv"));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.mark.parametrize("size", range(2, MAX_CLASSES + 1))
def test_answers_after_any_edits_are_those_worked_out_afresh(page, size):
    rng = np.random.default_rng(size)
    # Tenths and whole costs give many ties, of which the lowest answer must win.
    probs = rng.multinomial(10, rng.dirichlet(np.full(size, 0.5), 300)) / 10
    edits = [rng.integers(5, size=(size, size))]
    for n_cells in [1] * 30 + [0, 2, 3, size * size]:
        edits.append(edits[-1].copy())
        edits[-1].flat[rng.choice(size * size, n_cells)] = rng.integers(5, size=n_cells)
    script, (exports,) = join([SCRIPTS / "decisions/answers.js"])
    replay = f"""(given) => {{
      {script}
      const [probs, edits, from, to] = given;
      const find = {exports}.answerFinder(Float64Array.from(probs), edits[0].length, from, to);
      return edits.map((costs) => find(costs)).map((answers) => [...answers]);
    }}"""
    for low, high in (0, size), (0, size // 2), (size // 2, size):
        found = page.evaluate(replay, [probs.ravel().tolist(), np.array(edits).tolist(), low, high])
        expected = (probs @ np.array(edits)).round(6)[..., low:high].argmin(-1) + low
        assert found == expected.tolist()


def test_calibration_is_pythons_on_awkward_rows_too(js):
    labels, probs = predictions(200)
    cases = {
        "plain": (labels, probs),
        "eight grades": predictions(200, 8),
        "always right": (probs.argmax(1), probs),
        "worse than chance": (probs.argmin(1), probs),
        "zeros and ones": (labels, np.eye(4)[probs.argmax(1)]),
        "an absent grade": (labels.clip(max=2), probs),
        "no information": (labels, np.full_like(probs, 0.25)),
        "one row": (labels[:1], probs[:1]),
    }
    for (name, (y, p)), method in itertools.product(cases.items(), ["temperature", "bias"]):
        flat, size = p.ravel().tolist(), p.shape[1]
        floor = js("maths/calibration.js", "floorFor", flat, size, list(range(len(y))))
        logits = np.log(p.clip(floor) / p.max(1, keepdims=True)).ravel().tolist()
        found = js("maths/calibration.js", "fitCalibration", y.tolist(), logits, method == "bias")
        pythons = calibrate(y, p, method)
        ours = dataclasses.replace(pythons, **found, floor=floor)
        assert_allclose(ours(p), pythons(p), atol=2e-4, err_msg=name)


def test_a_sample_that_misleads_does_not_change_the_calibration_of_many_rows(page):
    labels, probs = predictions(20_000)
    sampled = np.arange(len(labels)) % 4 == 0  # the rows from which the page starts its fit
    cases = {
        "plain": labels,
        "the sample is always right": np.where(sampled, probs.argmax(1), labels),
        "the sample is always wrong": np.where(sampled, probs.argmin(1), labels),
        "the sample has one grade": np.where(sampled, 0, labels),
    }
    script, (exports,) = join([SCRIPTS / "maths/calibration.js"])
    fit = f"""(text) => {{
      {script}
      const {{ fitCalibration, toLogits, FLOOR }} = {exports};
      const [labels, probs, withBiases] = JSON.parse(text);
      return fitCalibration(Uint8Array.from(labels), toLogits(probs, 4, FLOOR), withBiases);
    }}"""
    for (name, y), method in itertools.product(cases.items(), ["temperature", "bias"]):
        sent = json.dumps([y.tolist(), probs.ravel().tolist(), method == "bias"])
        pythons = calibrate(y, probs, method)
        ours = dataclasses.replace(pythons, **page.evaluate(fit, sent))
        assert_allclose(ours(probs), pythons(probs), atol=1e-5, err_msg=name)


@pytest.mark.parametrize("size", range(2, MAX_CLASSES + 1))
def test_no_large_count_is_cut_off_on_a_phone(show, size):
    widget = show(DecisionExplorer(), width=390)
    counts = [108_888 if size == 4 else 18_888, 8_888, *[1] * (size - 2)]
    rows = [f"{k},{'0,' * k}1{',0' * (size - k - 1)}\n" * n for k, n in enumerate(counts)]
    upload(widget, f"label,{','.join(f'p{k}' for k in range(size))}\n{''.join(rows)}")
    cells = widget.locator("span.lw-cell")
    exact = f"{counts[0]:,}"
    expect(cells.first).to_have_text(exact if size < 6 else "18888")
    assert cells.evaluate_all("(all) => all.every((it) => it.scrollWidth <= it.clientWidth)")


def test_plain_tables_read_alike(show):
    table = pd.DataFrame([row.split(",") for row in CLEAN.split()[1:]], columns=["label", *"012"])
    forms = {
        "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
        "tabs": CLEAN.replace(",", "\t"),
        "a spreadsheet's": "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,\r\n\r\n",
        "spaces, no last newline": CLEAN.replace(",", ", ").strip(),
        "labels as floats": CLEAN.replace("\n2,0.5", "\n2.0,0.5"),
        "an index, quotes, notes": table.assign(note='a, "b";\nc').to_csv(quoting=1),
        "columns out of order": table[["2", "label", "0", "1"]].to_csv(index=False),
        "rounded": CLEAN.replace("0.5,0.25,0.25", "0.33,0.33,0.33"),
        "Excel's first line": "sep=;\r\n" + CLEAN.replace(",", ";").replace(".", ","),
        "bars, after blank lines": "sep=|\n\n||\n" + CLEAN.replace(",", "|"),
        "percentages": re.sub(r"0\.\d+", lambda it: f"{100 * float(it[0]):g}", CLEAN),
        "% signs": re.sub(r"0\.\d+", lambda it: f"{100 * float(it[0]):g} %", CLEAN),
        "a hair beyond 1": CLEAN.replace("0.7,0.2,0.1", "1.00001,-0.00001,0"),
        "grades within names": CLEAN.replace("p0,p1,p2", "P(0) ,P(1) ,P(2) "),
        "one-hot labels too": table.join(pd.get_dummies(table.label, "is", dtype=int)).to_csv(),
    }
    widget = show(DecisionExplorer())
    widget.locator(".lw-drop").evaluate(DROP, CLEAN)
    expect(widget.locator("summary").first).to_contain_text("“dropped.csv”: 4 rows")
    assert confusion(widget) == CLEAN_CONFUSION
    for name, text in forms.items():
        upload(widget, text)
        assert (problem(widget), confusion(widget)) == ("", CLEAN_CONFUSION), name
        assert printed_answers(widget, text).tolist() == [0, 1, 0, 2], name
    upload(widget, "y,score\n0,0.2\n1,0.9\n1,0.4\n")
    assert confusion(widget) == [1, 0, 1, 1]
    upload(widget, CLEAN.replace("\n1,0.2,0.7,0.1", ""))  # no row has the label 1
    assert confusion(widget) == [1, 0, 0, 0, 0, 0, 1, 0, 1]


def test_anything_odd_names_its_row_and_points_to_the_lab(show):
    widget = show(DecisionExplorer())
    for content, message in [
        ("", "The file is empty"),
        ("label,p\n", "a header and no rows"),
        (CLEAN.replace(",", " "), "Row 1 must name 2 to 200 columns"),
        (CLEAN.partition("\n")[2], "Row 1 holds the number “0.7”"),
        (CLEAN.replace("p2", "p1"), "Row 1 names two columns “p1”"),
        (CLEAN + "\n1,0.5,0.5\n", "Row 7 has 3 cells, but the header has 4"),
        (CLEAN + '"1,0.5,0.5,0\n', "Row 6 has a quotation mark"),
        ((CLEAN + "é,1,0,0").encode("cp1252"), "Row 6 is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "Row 1 is not UTF-8"),
        (CLEAN + "NA,1,0,0", "Row 6 has no label"),
        (CLEAN + "1,,1,0", "Row 6 has nothing in “p0”"),
        (CLEAN + "1,2.5,-1,0", "Row 6 has “2.5” in “p0”"),
        (CLEAN + "1,0.5,0.5,0.5", "In row 6, “p0”, “p1” and “p2” sum to 1.5"),
        (CLEAN + "l,1,0,0", "Row 6 has the rarest label, “l”"),
        (b"PK\x03\x04\x14\0", "It is a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "It is a workbook"),
        ('y,p\n0,"[0.9, 0.1]"\n1,"[0.2, 0.8]"', "“p” holds a list in each cell"),
        ("y,over0,over1\n0,.2,.1\n1,.8,.3\n2,.9,.7", "those of exceeding each grade"),
        ("y,a,b\n0,0.2,0.1\n1,0.8,0.7", "Pick the column of each grade’s probability"),
        ("y,p\n0,0.1\n1,NaN\n1,0.9", "Row 3 has “NaN” in “p”"),
        ("y,p\n" + "".join(f"{n},0.5\n" for n in range(12)), "Row 10 brings a ninth label"),
        ("y,p\n" + "0,1\n" * 500_001, "more than 500,000 rows"),
    ]:
        upload(widget, content)
        assert message in problem(widget) and "lab.read_predictions" in problem(widget)
        assert not widget.get_by_text("Download the policy").is_visible()


def test_what_the_file_leaves_open_is_asked_and_not_guessed(show):
    widget = show(DecisionExplorer())
    upload(widget, "seen,p_mild,p_none,p_severe\nnone,.1,.8,.1\nmild,.8,.1,.1\nsevere,.8,.1,.1")
    assert "Pick the column that holds the true labels" in problem(widget)
    choose(widget, "Column of true labels", "seen")
    assert "are the grades mild, none and severe?" in problem(widget)
    assert readout(widget) == "No predictions to show."
    choose(widget, "Label of grade 0 (lowest)", "none")
    assert "are the grades none, mild and severe?" in problem(widget)
    press(widget, "Confirm these grades")
    assert confusion(widget) == [1, 0, 0, 0, 1, 0, 0, 1, 0]
    assert "the grades are none, mild and severe" in picture(widget)

    upload(widget, "label,risk\nwell,0.1\nill,0.8\nill,0.3")
    assert "Is “risk” the probability of well?" in problem(widget)
    choose(widget, "Label of grade 0 (lowest)", "well")
    assert "Is “risk” the probability of ill?" in problem(widget)
    press(widget, "Confirm these grades")
    assert confusion(widget) == [1, 0, 1, 1]


def test_typed_costs_follow_their_grades_and_outlast_a_bad_file(show):
    widget = show(DecisionExplorer(M=[[0, 7], [1, 0]], class_names=["ill", "well"]))
    upload(widget, "label,well,ill\nwell,0.9,0.1\nill,0.6,0.4")
    press(widget, "Confirm these grades")
    assert costs(widget) == [0, 1, 7, 0] and not obstacle(widget)
    upload(widget, b"PK\x03\x04\0\0", "mine.xlsx")
    assert "“mine.xlsx” was not read" in problem(widget) and confusion(widget) == [1, 0, 1, 0]
    upload(widget, CLEAN)
    assert costs(widget) == [0, 1, 2, 7, 0, 1, 14, 7, 0]
    assert "made for other grades" in obstacle(widget)
    press(widget, "Undo")
    assert (costs(widget), confusion(widget)) == ([0, 1, 7, 0], [1, 0, 1, 0])


def test_a_reload_keeps_the_costs_and_names_and_forgets_the_rows(show, page):
    widget = show(DecisionExplorer())
    rows = download(widget, "Download the example").read_bytes()
    upload(widget, rows)
    widget.get_by_label("true severe, answer none").fill("30")
    choose(widget, "Refer from", "severe")
    typed, counts = costs(widget), confusion(widget)
    assert not widget.get_by_label("Classes").is_visible()
    page.reload()
    assert (costs(widget), readout(widget)) == (typed, "No predictions to show.")
    assert widget.get_by_label("true severe, answer none").input_value() == "30"
    upload(widget, rows)
    assert (costs(widget), confusion(widget)) == (typed, counts)
    assert "the probability of severe or worse" in picture(widget)


def test_the_example_and_the_code_do_what_the_chapter_says(show, tmp_path, monkeypatch):
    widget = show(DecisionExplorer(calibration="auto", decision="min_cost"), width=390)
    press(widget, "Try an example")
    assert "NaN" not in picture(widget) and not overflow(widget) and not collisions(widget)
    log_losses = re.search(r"is (\S+) as given, (\S+) with a .* and (\S+) with b", picture(widget))
    assert float(log_losses[1]) > float(log_losses[2]) > float(log_losses[3])
    assert "Automatic picks “Temperature and biases”" in picture(widget)
    missed, needless = referral_errors(widget)
    press(widget, "Missed referrals cost more")
    fewer, more = referral_errors(widget)
    assert fewer < missed / 2 and more > needless
    press(widget, "Catch 90% of referrals")

    example = download(widget, "Download the example")
    table = pd.read_csv(example)
    answers = printed_answers(widget, example.read_bytes(), "simulated-eyes.csv")
    expected = confusion_matrix(table.label, answers, labels=GRADES).ravel().tolist()
    assert confusion(widget) == expected

    monkeypatch.chdir(tmp_path)
    chapter = nbformat.read(ROOT / "book/your-predictions.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in chapter.cells)
    probs = table.filter(like="p_").to_numpy()
    labels = table.label.map(GRADES.index).to_numpy()
    ours = {"labels": labels, "probs": probs, "plain": probs, "focal": probs}
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(code, ours)
    upload(widget, Path("predictions.csv").read_bytes())
    press(widget, "Missed referrals cost more")
    press(widget, "Catch 90% of referrals")
    assert confusion(widget) == expected


def test_names_in_a_file_stay_text(show, page):
    names = ["<script>1</script>", "<img src=x onerror=alert(1)>", "$x$ \"&amp;' " + "W" * 60]
    widget = show(DecisionExplorer(), width=390)
    table = pd.DataFrame(np.eye(3), columns=names).assign(label=names)
    upload(widget, table.to_csv(index=False), "<b>.csv")
    press(widget, "Confirm these grades")
    assert json.loads(download(widget, "Download the policy").read_text())["grades"] == names
    assert page.locator("main :is(img, script, b)").count() == 0 and not overflow(widget)


def test_a_redraw_keeps_what_is_unchanged_and_ends_as_a_fresh_drawing_would(show):
    labels, probs = predictions()
    drawn = ".lw-tiles, .lw-chart svg, .lw-choices, .lw-needs-rows .lw-matrix"
    fresh = show(DecisionExplorer(labels, probs, M=COSTS, decision="min_cost"))
    expected = markup(fresh.locator(drawn))

    # The second curve of the calibration chart, and the threshold's marks, must go.
    widget = show(DecisionExplorer(labels, probs, M=COSTS, calibration="bias", threshold=0.2))
    axis_title = widget.locator("text", has_text="referral threshold").element_handle()
    choose(widget, "Calibration", "None")
    press(widget, "Costs in the decision")
    assert markup(widget.locator(drawn)) == expected
    assert axis_title.evaluate("(it) => it.isConnected")
