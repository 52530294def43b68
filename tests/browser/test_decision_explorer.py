"""DecisionExplorer's scores against ``lab.score``, as a reader sees them."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import losses
from losses import lab
from losses.widgets import DecisionExplorer
from tests.browser.probe import overflow, picture, press, readout

RULES = ["argmax", "min_cost", "prior_corrected"]


def predictions(n_cases=300):
    rng = np.random.default_rng(1)
    truth = rng.dirichlet([2, 0.6, 1, 0.5, 0.2], n_cases)
    labels = np.array([rng.choice(5, p=row) for row in truth])
    M = losses.distance_matrix(5, 2)
    probs = {lambd: losses.regularized_minimizer(truth, M, lambd).numpy() for lambd in (10, 0, 0.5)}
    return labels, probs


def tiles(widget):
    picture(widget)
    return widget.locator(".lw-tiles dt + dd").all_inner_texts()


def expected_tiles(labels, probs, rule, M, grade, prior=None):
    scores = lab.score(labels, probs, M, referral_grade=grade, prior=prior).loc[rule]
    due, not_due = (labels >= grade).sum(), (labels < grade).sum()
    return [
        f"{round(due * (1 - scores.sensitivity))} of {due}",
        f"{round(not_due * (1 - scores.specificity))} of {not_due}",
        f"{scores.cost:.3g}",
        f"{scores.qwk:.3f}".replace("-", "−"),
    ]


@pytest.mark.parametrize("prior", [None, [486, 128, 206, 194, 66]])
def test_every_lambda_and_rule_scores_as_in_python(show, prior):
    labels, probs = predictions()
    M = np.random.default_rng(0).uniform(0, 3, (5, 5)) * (1.1 - np.eye(5))
    widget = show(DecisionExplorer(labels, probs, M=M, prior=prior, referral_grade=3))
    baseline = expected_tiles(labels, probs[0], "argmax", M, 3)
    for place, lambd in enumerate(sorted(probs)):
        widget.get_by_label("λ in training", exact=True).fill(str(place))
        for rule in RULES:
            widget.get_by_label("Decision rule", exact=True).select_option(rule)
            assert tiles(widget) == expected_tiles(labels, probs[lambd], rule, M, 3, prior)
    assert widget.locator(".lw-before").all_inner_texts() == [f"baseline {it}" for it in baseline]


def test_an_edited_cost_moves_the_decisions(show):
    labels, probs = predictions()
    widget = show(DecisionExplorer(labels, probs))
    press(widget, "Costs in the decision")
    before = tiles(widget)
    widget.get_by_label("true grade 4, answer grade 1").fill("30")
    widget.get_by_label("Refer from").select_option(label="grade 1")
    M = losses.distance_matrix(5, 2).double().numpy()
    M[4, 1] = 30
    assert tiles(widget) == expected_tiles(labels, probs[0], "min_cost", M, 1) != before

    decisions = losses.min_cost_decision(probs[0], M).numpy()
    confusion = confusion_matrix(labels, decisions, labels=range(5))
    assert widget.locator("span.lw-cell").all_inner_texts() == [str(n) for n in confusion.flat]
    missed = confusion[1:, 0]
    assert widget.locator(".lw-missed").all_inner_texts() == [str(n) for n in missed]

    # A square for each case in the colour of its decision, and then a hole in each missed one.
    paths = widget.locator("path").evaluate_all("(all) => all.map((it) => it.getAttribute('d'))")
    assert [path.count("M") for path in paths] == [*confusion.sum(0), missed.sum()]


def test_one_model_and_one_grade_give_no_nonsense(show):
    widget = show(DecisionExplorer([0, 0], {3: [[0.9, 0.1], [1, 0]]}, class_names=["no", "yes"]))
    assert tiles(widget) == ["0 of 0", "0 of 2", "0", "undefined"]
    assert "It never answers yes." in readout(widget)
    assert "NaN" not in picture(widget)


def test_a_large_test_set_is_thinned_in_the_drawing_alone(show):
    labels, probs = predictions(4000)
    widget = show(DecisionExplorer(labels, probs))
    assert "A square is one case in 3" in picture(widget)
    assert tiles(widget)[0].endswith(f" of {(labels >= 2).sum():,}")


def test_named_models_are_picked_from_a_list_and_stay_text(show, page):
    labels, by_lambda = predictions()
    models = {"plain": by_lambda[0], "<img src=x> 10": by_lambda[10], "2": by_lambda[0.5]}
    M = losses.distance_matrix(5, 2).double().numpy()
    widget = show(DecisionExplorer(labels, models, decision="min_cost"), width=390)
    for name, probs in models.items():
        widget.get_by_label("Model", exact=True).select_option(label=name)
        expected = expected_tiles(labels, probs, "min_cost", M, 2)
        assert tiles(widget) == expected
        assert widget.locator(".lw-choices [aria-current]").inner_text() == expected[2]
        assert readout(widget).startswith(f"With “{name}”")
    assert page.locator("main img").count() == 0 and not overflow(widget)


def test_dearer_misses_build_on_the_readers_matrix(show):
    M = [[0, 2, 3], [1, 0, 4], [50, 6, 0]]
    widget = show(DecisionExplorer([0], [[0.5, 0.3, 0.2]], M=M, referral_grade=2))
    press(widget, "Missed referrals cost more")
    picture(widget)
    cells = [cell.input_value() for cell in widget.locator("input.lw-cell").all()]
    assert cells == ["0", "2", "3", "1", "0", "4", "50", "20", "0"]


def test_scores_stay_below_their_labels_where_the_host_floats_them(show, page):
    widget = show(DecisionExplorer(*predictions()))
    page.add_style_tag(content="main dt { float: left; width: 20% } main dd { float: left }")
    name, value = (widget.locator(f".lw-tiles {tag}").first.bounding_box() for tag in ("dt", "dd"))
    assert value["y"] >= name["y"] + name["height"] and value["x"] == name["x"]
