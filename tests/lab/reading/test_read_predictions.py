import re

import numpy as np
import pandas as pd
import pytest
import torch

from losses import lab
from tests.lab.saved import FORMS, as_text, save

pytestmark = pytest.mark.filterwarnings("error")

WORDS = ["none", "mild", "severe"]
P = np.array([[0.7, 0.2, 0.1], [0.25, 0.6, 0.15], [0.05, 0.3, 0.65], [0.5, 0.45, 0.05]])
Y = [0, 1, 2, 1]
IDS = ["a7", "b8", "c9", "d1"]


def frame(names, grades=(0, 1, 2), values=P, **others):
    """The label, then the columns in another order than their grades'."""
    columns = {names[j]: values[:, j] for j in (1, 2, 0)}
    return pd.DataFrame({"label": [grades[y] for y in Y], **columns, **others})


def assert_right(found, labels=Y, probs=P):
    assert found.labels.tolist() == labels
    np.testing.assert_allclose(found.probs, probs)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_predictions(tmp_path, form):
    table = frame([f"prob_{w}" for w in WORDS], WORDS, image=IDS, fold=[1, 1, 2, 2])
    path = save(tmp_path, FORMS[form]([list(table), *table.to_numpy().tolist()]))
    assert_right(lab.read_predictions(path, grades=WORDS))


@pytest.mark.parametrize(
    "others",
    [{}, {"pred_class": [0, 0, 0, 1], "fold": 0, "confidence": P.max(1), "stage": list("112b")}],
)
@pytest.mark.parametrize("pattern", ["{}", "p{}", "pred_{}", "P({})", "{}_score"])
@pytest.mark.parametrize("grades", [[0, 1, 2], [1, 2, 3], [5, 10, 20], WORDS], ids=str)
def test_columns_are_matched_to_the_grades_by_name(grades, pattern, others):
    table = frame([pattern.format(g) for g in grades], grades, **others)
    found = lab.read_predictions(table, grades=WORDS if grades is WORDS else None)
    assert_right(found, Y if grades is WORDS else [grades[y] for y in Y])
    assert found.grades == grades
    scores = lab.score(found.labels, found.probs, grades=found.grades)
    assert scores.loc["argmax", "accuracy"] == 0.75


def test_numbers_count_word_grades_from_0(tmp_path):
    path = save(tmp_path, frame(["p0", "p1", "p2"]).to_csv(index=False))
    assert_right(lab.read_predictions(path, grades=WORDS))


def test_the_columns_show_a_grade_that_no_case_has():
    assert lab.read_predictions(frame(["p1", "p2", "p3"], [1, 3, 3])).grades == [1, 2, 3]
    table = frame(["p_cat", "p_cow", "p_owl"], ["cat", "owl", "owl"])
    found = lab.read_predictions(table, ordered=False)
    assert_right(found, [0, 2, 2, 2])
    assert found.grades == ["cat", "cow", "owl"]


@pytest.mark.parametrize(
    ("name", "column", "grades"),
    [
        ("y_prob", 1, [0, 1]),
        ("risk", 1, [False, True]),
        ("p0", 0, [0, 1]),
        ("P(ill)", 1, ["well", "ill"]),
        ("prob_well", 0, ["well", "ill"]),
    ],
)
def test_one_column_for_two_grades(name, column, grades):
    p = np.array([[0.9, 0.1], [0.3, 0.7]])
    table = pd.DataFrame({"y_true": grades, name: p[:, column], "age": [50, 60]})
    found = lab.read_predictions(table, grades=grades if "ill" in grades else None)
    assert_right(found, [0, 1], p)
    assert f"{name!r} of grade {grades[column]!r}" in repr(found)
    table[name] = np.log(p[:, column] / p[:, 1 - column])
    assert_right(lab.read_predictions(table, grades=grades, logits=True), [0, 1], p)


@pytest.mark.parametrize(
    ("name", "grades", "first"),
    [
        ("p0", ["well", "ill"], 0.9),
        ("p_False", [0, 1], 0.9),
        ("resnet_well", ["well", "ill"], 0.9),
        ("p_not_ill", ["well", "ill"], 0.9),
        ("net_no_disease", ["no disease", "disease"], 0.9),
        ("net_disease", ["no disease", "disease"], 0.1),
        ("fold_0", [0, 1], 0.1),
    ],
)
def test_a_given_column_may_be_named_after_either_grade(name, grades, first):
    table = pd.DataFrame({"label": grades, name: [0.9, 0.3]})
    assert lab.read_predictions(table, grades=grades, probs=name).probs[0, 0] == pytest.approx(
        first
    )


def test_percentages_and_probabilities_are_not_taken_for_logits():
    names = ["p0", "p1", "p2"]
    percent = frame(names, values=(100 * P).round())
    for logits in (False, True):
        with pytest.raises(ValueError, match=r"percentages.*% sign"):
            lab.read_predictions(percent, probs=names, logits=logits)
    percent[names] = percent[names].astype(str) + "%"
    assert_right(lab.read_predictions(percent))
    with pytest.raises(ValueError, match="Leave out logits=True"):
        lab.read_predictions(frame(names), probs=names, logits=True)


def test_an_index_of_numbers_joins_once_it_is_named():
    saved = frame(["p0", "p1", "p2"]).set_axis([7, 3, 9, 4])
    truth = saved.pop("label").sort_index()
    with pytest.raises(ValueError, match=r"rename_axis\('id'\)"):
        lab.read_predictions(saved, truth)
    assert_right(lab.read_predictions(saved.rename_axis("id"), truth.rename_axis("id")))


def test_rounded_probabilities_are_accepted(tmp_path):
    found = lab.read_predictions(save(tmp_path, "label,p0,p1,p2\n0,0.33,0.33,0.33\n2,0,0,1"))
    assert_right(found, [0, 2], [[1 / 3] * 3, [0, 0, 1]])


def test_logits_and_probabilities_side_by_side():
    table = frame(["p0", "p1", "p2"], **{f"logit{j}": np.log(P[::-1, j]) + 3 for j in range(3)})
    assert_right(lab.read_predictions(table))
    assert_right(lab.read_predictions(table, logits=True), probs=P[::-1])


@pytest.mark.parametrize("kind", ["file", "frame", "indexed frame", "series"])
def test_labels_are_joined_by_id(tmp_path, kind):
    saved = frame(["p0", "p1", "p2"], image=[f"{i}.JPG" for i in IDS]).drop(columns="label")
    truth = pd.DataFrame({"id": IDS, "level": Y})[::-1]
    labels = {
        "file": save(tmp_path, truth.to_csv(index=False, sep=";")),
        "frame": truth,
        "indexed frame": truth.set_index("id"),
        "series": pd.Series(dict(truth.to_numpy())),
    }[kind]
    found = lab.read_predictions(saved, labels)
    assert_right(found)
    assert "joined by 'image', 'id'" in repr(found)


def test_rows_without_a_partner_are_left_out_with_a_warning():
    saved = frame(["p0", "p1", "p2"], id=IDS).drop(columns="label")
    truth = pd.DataFrame({"id": ["zz", "d1", "c9", "b8"], "grade": [0, 1, None, 1]})
    with pytest.warns(UserWarning) as caught:
        assert_right(lab.read_predictions(saved, truth), [1, 1], P[[1, 3]])
    assert "no label (2 in all): 0, 2" in str(caught[0].message)
    assert "no prediction (1 in all): 0" in str(caught[1].message)


def test_a_patient_column_in_either_table_can_be_the_group():
    saved = frame(["p0", "p1", "p2"], id=IDS).drop(columns="label")
    truth = pd.DataFrame({"id": IDS, "dr": Y, "patient": [5, 5, 6, 7]})[::-1]
    assert lab.read_predictions(saved, truth, group="patient").groups.tolist() == [0, 0, 1, 2]


NUMBERED = frame(["p0", "p1", "p2"])
TWO_MODELS = NUMBERED.assign(**{f"q{j}": P[::-1, j] for j in range(3)})


@pytest.mark.parametrize(
    ("table", "message", "arguments"),
    [
        (NUMBERED.rename(columns={"label": "dr"}), "target=", {"target": "dr"}),
        (NUMBERED.assign(true_label=0), "target=", {"labels": "label"}),
        (TWO_MODELS, "probs=", {"probs": ["p0", "p1", "p2"]}),
        (frame(["p0", "p1", "p2"], values=np.log(P)), "logits=True", {"logits": True}),
        (frame(WORDS, WORDS), "grades=", {"grades": WORDS}),
        (
            as_text(np.column_stack([Y, P])),
            "header=False",
            {"header": False, "target": 1},
        ),
    ],
    ids=range(6),
)
def test_the_argument_in_the_error_settles_it(tmp_path, table, message, arguments):
    path = save(tmp_path, table if isinstance(table, str) else table.to_csv(index=False))
    with pytest.raises(ValueError, match=message):
        lab.read_predictions(path)
    assert_right(lab.read_predictions(path, **arguments))


def with_a_stray_word(folder, table, column):
    table = table.astype({column: object})
    table.loc[2, column] = "about 0.4"
    return save(folder, table.to_csv(index=False))


@pytest.mark.parametrize("column", ["p0", "p1", "p2"])
def test_a_stray_word_among_probabilities_is_named(tmp_path, column):
    with pytest.raises(ValueError, match=f"Row 4, column '{column}' needs a finite number"):
        lab.read_predictions(with_a_stray_word(tmp_path, NUMBERED, column))


def test_a_stray_word_does_not_choose_between_two_models(tmp_path):
    path = with_a_stray_word(tmp_path, TWO_MODELS, "q1")
    with pytest.raises(ValueError, match="not clear which columns"):
        lab.read_predictions(path)
    assert_right(lab.read_predictions(path, probs=["p0", "p1", "p2"]))


def test_a_stray_word_in_another_column_does_no_harm(tmp_path):
    table = NUMBERED.assign(age=[50, 61, 47, 72])
    assert_right(lab.read_predictions(with_a_stray_word(tmp_path, table, "age")))


def test_names_that_fit_only_some_grades_need_probs():
    table = frame(["p_none", "p_mild", "p_bad"], WORDS)
    with pytest.raises(ValueError, match=r"do not name the grades.*probs="):
        lab.read_predictions(table, grades=WORDS)
    assert_right(lab.read_predictions(table, grades=WORDS, probs=["p_none", "p_mild", "p_bad"]))


@pytest.mark.parametrize(
    ("names", "grades"),
    [(["p_True", "p_False"], [0, 1]), (["p_very_ill", "p_ill"], ["ill", "very ill"])],
)
def test_a_name_may_spell_its_grade_in_another_way(names, grades):
    table = pd.DataFrame([[0.1, 0.9], [0.7, 0.3]], columns=names).assign(label=grades)
    assert_right(lab.read_predictions(table, grades=grades), [0, 1], [[0.9, 0.1], [0.3, 0.7]])


def test_names_that_fit_no_grade_need_probs():
    table = frame(["low", "mid", "high"])
    with pytest.raises(ValueError, match=r"do not name the grades.*probs="):
        lab.read_predictions(table)
    assert_right(lab.read_predictions(table, probs=["low", "mid", "high"]))
    assert_right(lab.read_predictions(table, probs={2: "high", 0: "low", 1: "mid"}))


def test_a_name_may_hold_its_grades_number():
    found = lab.read_predictions(frame(["1 star", "2 stars", "3 stars"], [1, 2, 3]))
    assert_right(found, [1, 2, 3, 2])


def test_a_mapping_outweighs_the_names():
    table = pd.DataFrame({"label": ["no", "yes"], "p_yes": [0.9, 0.3]})
    found = lab.read_predictions(table, grades=["no", "yes"], probs={"no": "p_yes"})
    assert_right(found, [0, 1], [[0.9, 0.1], [0.3, 0.7]])


RISK = np.linspace(0.02, 0.98, 60)
ILL = (np.random.default_rng(0).random(60) < RISK).astype(int)
BOTH = np.column_stack([1 - RISK, RISK])


@pytest.mark.parametrize("threshold", [0.5, 0.3])
@pytest.mark.parametrize("truth", [{"left": ILL}, {}])
def test_the_models_answer_is_not_taken_for_the_truth(threshold, truth):
    answers = (threshold < RISK).astype(int)
    table = pd.DataFrame({**truth, "Label": answers, "Score_0": 1 - RISK, "Score_1": RISK})
    with pytest.raises(ValueError, match=r"model's answer.*target='Label'"):
        lab.read_predictions(table)
    assert_right(lab.read_predictions(table, target="Label"), answers.tolist(), BOTH)
    if truth:
        assert_right(lab.read_predictions(table, target="left"), ILL.tolist(), BOTH)


def test_a_model_that_is_sure_and_always_right_is_ordinary():
    table = pd.DataFrame({"label": ILL, "pred": ILL, "risk": 0.01 + 0.98 * ILL})
    assert lab.read_predictions(table).labels.tolist() == ILL.tolist()


@pytest.mark.parametrize("probs", [None, "score"])
def test_confidence_in_the_answer_is_not_taken_for_a_risk(probs):
    table = pd.DataFrame({"target": ILL, "said": BOTH.argmax(1), "score": BOTH.max(1)})
    with pytest.raises(ValueError, match=r"answer=.*'said'.*probs=\{1: 'score'\}"):
        lab.read_predictions(table, probs=probs)
    assert_right(lab.read_predictions(table, probs=probs, answer="said"), ILL.tolist(), BOTH)
    found = lab.read_predictions(table, probs={1: "score"})
    np.testing.assert_allclose(found.probs[:, 1], table["score"])


def test_a_risk_is_not_taken_for_a_logit():
    table = pd.DataFrame({"label": ILL, "prob": RISK})
    with pytest.raises(ValueError, match=r"Leave out logits=True.*'logit'"):
        lab.read_predictions(table, logits=True)
    found = lab.read_predictions(table.rename(columns={"prob": "logit"}), logits=True)
    np.testing.assert_allclose(found.probs[:, 1], 1 / (1 + np.exp(-RISK)))


def test_a_hair_over_one_is_rounding(tmp_path):
    found = lab.read_predictions(save(tmp_path, "label,prob\n0,0.25\n1,1.00001"))
    assert_right(found, [0, 1], [[0.75, 0.25], [0, 1]])


@pytest.mark.parametrize("columns", [1 - P.cumsum(1)[:, :2], P.cumsum(1)[:, :2], 0.6 * P])
def test_columns_that_do_not_sum_to_one_get_the_line_that_converts_them(columns):
    table = pd.DataFrame(columns).add_prefix("above_").assign(label=Y)
    for read in (lambda: lab.read_predictions(table), lambda: lab.score(Y, columns, grades=WORDS)):
        with pytest.raises(ValueError, match="If the columns p") as error:
            read()
        line = re.search(r", (-?numpy.*\)|p / .*\)) gives", str(error.value))[1]
        np.testing.assert_allclose(eval(line, {"numpy": np, "p": columns}), P)


@pytest.mark.parametrize("cell", [list, np.array, tuple, torch.tensor])
def test_a_cell_may_hold_all_of_a_rows_probabilities(tmp_path, cell):
    boxes = [[0.5, 0.25, 0.5, 0.75]] * 4
    table = pd.DataFrame({"label": Y, "scores": [cell(row) for row in P.tolist()], "box": boxes})
    assert_right(lab.read_predictions(table))
    assert_right(lab.read_predictions(save(tmp_path, table.to_csv(index=False)), probs="scores"))


def test_wekas_predictions(tmp_path):
    content = """inst#,actual,predicted,error,distribution,,
        1,2:none,2:none,,0.2,*0.7,0.1
        2,1:mild,1:mild,,*0.6,0.25,0.15
        3,3:severe,3:severe,,0.3,0.05,*0.65
        4,1:mild,2:none,+,0.45,*0.5,0.05"""
    assert_right(lab.read_predictions(save(tmp_path, content), grades=WORDS))


def test_the_truth_may_have_a_column_for_each_class():
    truth = pd.DataFrame(np.eye(3)[Y], columns=WORDS).assign(image=IDS).iloc[::-1, ::-1]
    saved = frame(WORDS, image=IDS).drop(columns="label")
    assert_right(lab.read_predictions(saved, truth, grades=WORDS))


@pytest.mark.parametrize(
    "ids", [range(10), [*range(10), *range(100, 150)], [*range(40), *range(100, 120)]]
)
def test_a_join_that_loses_many_rows_is_refused(ids):
    saved = pd.DataFrame({"id": range(60), "risk": RISK})
    truth = pd.DataFrame({"id": ids, "label": ILL[: len(ids)]})
    with pytest.raises(ValueError, match="partial=True"):
        lab.read_predictions(saved, truth)
    with pytest.warns(UserWarning, match="left out"):
        found = lab.read_predictions(saved, truth, partial=True)
    n = sum(i < 60 for i in ids)
    assert_right(found, ILL[:n].tolist(), BOTH[:n])


def test_the_labels_may_cover_many_more_cases():
    saved = pd.DataFrame({"id": range(5), "risk": RISK[:5]})
    with pytest.warns(UserWarning, match="no prediction"):
        found = lab.read_predictions(saved, pd.DataFrame({"id": range(60), "label": ILL}))
    assert_right(found, ILL[:5].tolist(), BOTH[:5])


def test_an_unclear_join_asks_for_id():
    saved = NUMBERED.drop(columns="label").assign(photo=IDS)
    truth = pd.DataFrame({"scan": IDS, "label": Y})[::-1]
    with pytest.raises(ValueError, match="Pass id="):
        lab.read_predictions(saved, truth)
    assert_right(lab.read_predictions(saved, truth, id=("photo", "scan")))


@pytest.mark.parametrize(
    ("ids", "message"), [(["a7", "a7"], "'id' is blank or repeats in row 1"), (["x", "y"], "alike")]
)
def test_ids_that_cannot_be_joined(ids, message):
    with pytest.raises(ValueError, match=message):
        lab.read_predictions(NUMBERED.assign(id=IDS), pd.DataFrame({"id": ids, "label": [0, 1]}))


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("label,p0,p1\n0,.9,.1\n1,.2,.8\n1,.5,.9", {}, "Row 4 has 0.5, 0.9"),
        ("label,p0,p1\n0,.9,.1\n1,.2,.8\n1,,.9", {}, "Row 4, column 'p0'"),
        ("label,p0,p1\n0,.9,.1\n1,.2,.8\n1,x,.9", {"probs": [2, 3]}, "Row 4, column 'p0'"),
        ("label,score\n0,.9\n1,.8", {}, "probs="),
        ("label,score\n0,1.5\n1,80", {}, "divide percentages by 100"),
        ("label,confidence\n0,.4\n1,.8", {}, "probs="),
        ("label,p1\n1,.4\n2,.8", {}, "each grade a column"),
        ("label,p\ncat,.4\nowl,.8", {"ordered": False}, "grades=, its class last"),
        ("label,p\n0,.4\n1,.8\n2,.9", {"probs": "p"}, "There are 3 grades"),
        ("label,p0,p1\n0,.9,.1\n1,.2,.8\n-1,.5,.5", {}, r"3 grades \(-1, 0, 1\)"),
        ("label,p0,p1\n0,.9,.1\n1,.2,.8\nsic,.5,.5", {}, "'sic' in row 4"),
        ("label,p0,p1\n,.9,.1", {}, "blank for every"),
    ],
)
def test_errors_name_the_cause(tmp_path, content, arguments, message):
    with pytest.raises(ValueError, match=message):
        lab.read_predictions(save(tmp_path, content), **arguments)
