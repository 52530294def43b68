"""DecisionExplorer's policy is Python's, is the one that it prints, and is never inverted."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.metrics import confusion_matrix

from losses import lab
from losses.widgets import DecisionExplorer
from tests.browser.own_file import (
    COSTS,
    GRADES,
    choose,
    confusion,
    costs,
    download,
    obstacle,
    policy_of,
    predictions,
    printed_answers,
    problem,
    referral_errors,
    upload,
)
from tests.browser.probe import picture, press, readout

CATCH = "Catch 90% of referrals"
CONFIRM = "Confirm these grades"


def explorer():
    return DecisionExplorer(calibration="auto", decision="min_cost")


def as_csv(labels, probs, **columns):
    return pd.DataFrame(probs).add_prefix("p").assign(y=labels, **columns).to_csv(index=False)


def counts(labels, answers, grades=None):
    return confusion_matrix(labels, answers, labels=grades).ravel().tolist()


def screening(n_rows=200):
    """Who is ill, and a calibrated risk of it."""
    rng = np.random.default_rng(0)
    risk = special.expit(rng.normal(-1.5, 2, n_rows))
    return rng.random(n_rows) < risk, risk


def test_the_printed_python_gives_the_pages_decisions_after_every_kind_of_setting(show):
    labels, probs = predictions()
    probs = probs.round(2)  # ties between answers, and risks that equal a threshold
    name = 'my "run".csv'
    text = pd.DataFrame(probs, columns=GRADES).assign(label=np.array(GRADES)[labels]).to_csv()
    widget = show(DecisionExplorer(M=COSTS, class_names=GRADES, threshold=0.2))
    upload(widget, text, name)
    grades, seen = list(GRADES), set()

    def check():
        answers = printed_answers(widget, text, name)
        assert confusion(widget) == counts(np.array(grades)[labels], answers, grades)
        shown = (*confusion(widget), *grades)
        assert shown not in seen
        seen.add(shown)

    check()
    for control, option in [
        ("Refer by", "The rule’s answer"),
        ("Decision rule", "Least cost"),
        ("Calibration", "Temperature"),
        ("Decision rule", "Prior-corrected"),
        ("Refer by", "A sensitivity"),
        ("Calibration", "Automatic"),
        ("Refer from", "mild"),
        ("Decision rule", "Least cost"),
    ]:
        choose(widget, control, option)
        check()
    widget.get_by_label("true severe, answer moderate").fill("7")
    check()
    press(widget, "Rename grades")
    grades[3] = "advanced"
    widget.get_by_label("Name of grade 3").fill("advanced")
    check()


@pytest.mark.parametrize(
    ("columns", "picks"),
    [
        (lambda p: {"score": p}, {}),
        (lambda p: {"score": 1 - p}, {"Probability of normal": "score"}),
        (lambda p: {"p_normal": 1 - p}, {}),
        (lambda p: {"p_abnormal": p}, {}),
        (lambda p: {"p_normal": p}, {"Probability of abnormal": "p_normal"}),
        (lambda p: {"score": 100 * (1 - p)}, {"Probability of normal": "score"}),
        (lambda p: {"score": p, "pred": (p > 0.5).astype(int)}, {}),
        (lambda p: {"old": p**3, "new": p}, {"Probability of abnormal": "new"}),
        (lambda p: {"a": p, "b": 1 - p}, {"Probability of abnormal": "a"}),
        (lambda p: {"": p}, {}),
    ],
)
def test_the_printed_python_takes_the_columns_as_the_page_did(show, columns, picks):
    ill, risk = screening()
    text = pd.DataFrame(columns(risk)).assign(y=np.where(ill, "abnormal", "normal"))
    text = text.to_csv(index=False)
    widget = show(DecisionExplorer(M=[[0, 1], [4, 0]], decision="min_cost"))
    upload(widget, text)
    for control, option in picks.items():
        choose(widget, control, option)
    press(widget, CONFIRM)
    assert confusion(widget) == counts(ill, risk > 0.2)
    assert (printed_answers(widget, text) == "abnormal").tolist() == (risk > 0.2).tolist()


def test_the_printed_python_runs_for_models_from_python_too(show):
    labels, probs = predictions()
    models = {"flat": np.full_like(probs, 0.25), "a\nb": probs}
    widget = show(DecisionExplorer(labels, models, model="a\nb", calibration="auto"))
    assert printed_answers(widget).tolist() == policy_of(widget).predict(probs[:1]).tolist()


def test_a_lone_score_stays_with_the_higher_grade_and_its_inversion_is_refused(show):
    ill, risk = screening()
    widget = show(explorer())
    upload(widget, pd.DataFrame({"y": np.where(ill, "ill", "well"), "score": risk}).to_csv())
    choose(widget, "Label of grade 0 (lowest)", "ill")
    press(widget, CONFIRM)
    assert "worse than chance" in problem(widget)
    assert not widget.get_by_text("Download the policy").is_visible()
    choose(widget, "Label of grade 0 (lowest)", "well")
    assert policy_of(widget).predict([0.01, 0.99]).tolist() == ["well", "ill"]


def test_columns_that_are_not_what_they_seem_are_refused_until_the_reader_insists(show):
    (ill, risk), (labels, probs) = screening(), predictions()
    answer = (risk > 0.5).astype(int)
    widget = show(explorer())
    for text, message in [
        (as_csv(ill.astype(int), np.c_[risk, 1 - risk]), "worse than chance"),
        (as_csv(labels, probs[:, [0, 1, 3, 2]]), "a case of “2” and one of “3”"),
        (as_csv(labels, probs[:, [1, 2, 3, 0]]), "worse than chance"),
        (as_csv(answer, np.c_[1 - risk, risk], left=ill), "seems to be the model’s answer"),
        (pd.DataFrame({"y": 1 * ill, "s": 0.5 + risk / 2}).to_csv(), "confidence in its own"),
    ]:
        upload(widget, text)
        assert message in problem(widget) and readout(widget) == "No predictions to show."
        press(widget, "Use them as they are")
        assert not obstacle(widget)


def test_an_inverted_model_from_python_is_drawn_but_not_offered_unasked(show):
    ill, risk = screening()
    widget = show(DecisionExplorer(ill, {"right": risk, "wrong": 1 - risk}))
    assert not obstacle(widget)
    choose(widget, "Model", "wrong")
    assert "worse than chance" in obstacle(widget) and confusion(widget) == counts(ill, risk < 0.5)
    press(widget, "It is as I mean it")
    assert not obstacle(widget)


def test_rewards_are_refused_and_can_be_turned_into_costs(show):
    labels, probs = predictions()
    rewards = 10 - np.array(COSTS)
    widget = show(DecisionExplorer(labels, probs, M=rewards, decision="min_cost"))
    assert "If it holds rewards" in obstacle(widget)
    press(widget, "Turn rewards into costs")
    assert not obstacle(widget) and costs(widget) == np.ravel(COSTS).tolist()
    assert confusion(widget) == counts(labels, (probs @ rewards).argmax(1))


def test_names_cannot_be_swapped_behind_the_files_back(show):
    widget = show(explorer())
    upload(widget, "y,p_no,p_yes\nno,0.9,0.1\nYes,0.3,0.7\nyes,0.6,0.4")
    press(widget, CONFIRM)
    press(widget, "Rename grades")
    widget.get_by_label("Name of grade 1").fill("NO")
    assert "both read as" in obstacle(widget)
    widget.get_by_label("Name of grade 0").fill("yes")
    assert "“yes” is another grade" in obstacle(widget)


def test_the_cases_to_catch_are_the_fewest_that_give_the_confidence(js):
    for sensitivity in 0.5, 0.9, 0.99:
        needed = js("decisions/sensitivity.js", "casesNeeded", sensitivity)
        for n in 0, needed - 1, needed, 339, 500_000:
            enough = np.flatnonzero(stats.binom.cdf(np.arange(n), n, sensitivity) >= 0.95)
            assert bool(len(enough)) == (n >= needed)
            expected = enough[0] + 1 if len(enough) else None
            assert js("decisions/sensitivity.js", "mustCatch", n, sensitivity) == expected


@pytest.mark.parametrize("held_out", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_policy_is_the_one_that_python_fits_and_the_page_says_on_which_rows(
    show, held_out, grouped
):
    labels, probs = predictions(1200)
    probs = probs.round(3)  # some to 0
    rows = np.arange(len(labels))
    patients = np.sort(np.random.default_rng(0).integers(500, size=1200)) if grouped else rows
    widget = show(DecisionExplorer(M=COSTS, calibration="auto", decision="min_cost"))
    upload(widget, as_csv(labels, probs, patient_id=patients))
    fit = scored = rows
    words = "all 1,200 rows, which were also used to fit the calibration and choose the threshold"
    if held_out:
        choose(widget, "Fit on", "Half; score the rest")
        in_order = pd.Series(labels).groupby(patients).max().sort_values(kind="stable").index
        fit, scored = (rows[np.isin(patients, in_order[half::2])] for half in (0, 1))
        words = f"Every figure comes from the other {len(scored)}"
    press(widget, CATCH)
    saved = policy_of(widget)
    groups = patients[fit] if grouped else None
    fitted = lab.fit_policy(labels[fit], probs[fit], COSTS, sensitivity=0.9, groups=groups)
    assert saved.grades == fitted.grades == [0, 1, 2, 3]
    assert saved.floor == pytest.approx(fitted.floor) and saved.floor > 1e-6
    assert saved.threshold == pytest.approx(fitted.threshold, rel=1e-4)
    assert_allclose(saved.predict_proba(probs), fitted.predict_proba(probs), atol=1e-5)
    assert confusion(widget) == counts(labels[scored], fitted.predict(probs[scored]))
    assert words in picture(widget)
    assert '"version": 1,' in download(widget, "Download the policy").read_text()


def test_the_automatic_calibration_is_the_one_that_python_chooses(show):
    labels, tilted = predictions(300)
    sure = tilted / np.arange(1, 5)
    models = {f"power {k}": sure**k for k in (0.5, 0.55, 0.6, 1)} | {"tilted": tilted}
    models = {name: p / p.sum(1, keepdims=True) for name, p in models.items()}
    models["rounded"] = models["power 0.5"].round(2)
    widget = show(DecisionExplorer(labels, models, calibration="auto"))
    kinds = set()
    for name, probs in models.items():
        choose(widget, "Model", name)
        saved, fitted = policy_of(widget), lab.fit_policy(labels, probs)
        assert_allclose(saved.predict_proba(probs), fitted.predict_proba(probs), atol=1e-4)
        kinds.add((saved.temperature != 1, any(saved.biases)))
    assert len(kinds) == 3


def test_a_sensitivity_stays_in_force_whatever_else_changes(show):
    widget = show(explorer())
    press(widget, "Try an example")
    choose(widget, "Calibration", "None")
    press(widget, CATCH)
    missed, _ = referral_errors(widget)
    assert missed == 339 - stats.binom.ppf(0.95, 339, 0.9) - 1
    choose(widget, "Calibration", "Temperature and biases")
    assert referral_errors(widget)[0] == missed
    choose(widget, "Refer from", "severe")
    severe = confusion(widget)[-4:]
    assert severe[-1] == stats.binom.ppf(0.95, sum(severe), 0.9) + 1


def test_too_few_patients_get_no_promise_and_a_column_that_may_name_them_is_asked_about(show):
    ill, risk = screening(100)
    ill = np.arange(100) >= 60  # 40 eyes of 20 patients
    eyes = [f"{n // 2}_{['left', 'right'][n % 2]}.jpeg" for n in range(100)]
    risk = np.sort(risk)
    widget = show(explorer())
    upload(widget, as_csv(1 * ill, np.c_[1 - risk, risk], image=eyes))
    assert not obstacle(widget)
    press(widget, CATCH)
    assert "Values repeat in “image”" in obstacle(widget) and "95%" not in picture(widget)
    choose(widget, "Column of patients", "none: one row each")
    assert not obstacle(widget) and "With 95% confidence" in picture(widget)
    choose(widget, "Column of patients", "image")
    for words in "takes 29 patients", "count as 20", "confidence of 87%", "sensitivity to 86%":
        assert words in obstacle(widget)
    widget.get_by_label("Sensitivity", exact=True).fill("36")  # the stops start at 50%
    assert not obstacle(widget) and "at least 86%" in picture(widget)


def test_what_was_tried_on_the_example_stays_out_of_the_readers_policy(show):
    text = as_csv(*predictions())

    def policy_after_upload():
        upload(widget, text)
        return download(widget, "Download the policy").read_text()

    widget = show(DecisionExplorer(M=COSTS, calibration="auto", decision="min_cost"))
    expected = policy_after_upload()
    choose(widget, "Refer by", "A threshold on risk")
    assert policy_after_upload() == expected  # a threshold suits one file only
    press(widget, "Try an example")
    press(widget, "Missed referrals cost more")
    tried = costs(widget)
    press(widget, CATCH)
    for control, option in [
        ("Calibration", "None"),
        ("Fit on", "Half; score the rest"),
        ("Decision rule", "Most probable"),
        ("Refer from", "severe"),
    ]:
        choose(widget, control, option)
    press(widget, "Try an example")
    picture(widget)
    assert policy_after_upload() == expected
    press(widget, "Use them here")
    assert costs(widget) == tried != np.ravel(COSTS).tolist()
