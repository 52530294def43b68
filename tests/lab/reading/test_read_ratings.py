import re
import tracemalloc
from ast import literal_eval
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import binom

from losses import lab, label_given_truth
from tests.lab.saved import FORMS, as_text, save

WORDS = ["none", "mild", "severe", "worst"]
RATERS = ["Ann", "Bob", "Cy", "Di", "Ed"]
LABELS = np.array([[0, 0, 1], [1, -1, 1], [2, 2, 1], [0, 1, 1], [-1, 0, 2], [2, 2, 2], [1, 0, 0]])


def pairs(labels, n_grades, reference=None):
    counts = np.zeros((n_grades, n_grades), dtype=int)
    for row in labels:
        for a, b in permutations(np.flatnonzero(row >= 0), 2):
            counts[row[a], row[b]] += reference in (None, a)
    return counts.tolist()


def layouts(labels, grades):
    """Every way of laying out these ratings; -1 is a blank."""
    body = [[grades[label] if label >= 0 else "" for label in row] for row in labels]
    names, numbers = RATERS[: len(body[0])], list(range(1, len(body[0]) + 1))
    numbered = [[i + 1, *row] for i, row in enumerate(body)]
    named = [[f"P{i:02}", *row] for i, row in enumerate(body)]
    long = [[i, j, grade] for i, *row in numbered for j, grade in enumerate(row, 1) if grade != ""]
    long_named = [[item, RATERS[rater - 1], grade] for item, rater, grade in long]
    return {
        "bare": body,
        "header": [names, *body],
        "numbered cases": numbered,
        "named cases": named,
        "header, numbered cases": [["case", *names], *numbered],
        "header, cases under another name": [["biopsy", *names], *numbered],
        "header, cases last": [[*names, "Image ID"], *([*row[1:], row[0]] for row in named)],
        "blank corner": [["", *names], *numbered],
        "numbered raters": [["case", *numbers], *numbered],
        "long": [["item", "rater", "grade"], *long],
        "long, other order": [["Score", "Reader", "Image"], *(row[::-1] for row in long_named)],
        "long, no header": long_named,
        "long, numbers only": long,
    }


@pytest.mark.parametrize("grades", [[0, 1, 2], [1, 2, 3], WORDS[:3]], ids=str)
@pytest.mark.parametrize("layout", list(layouts(LABELS, WORDS))[:-1])
def test_every_layout_and_form_gives_the_same_counts(tmp_path, layout, grades):
    rows = layouts(LABELS, grades)[layout]
    for form, write in FORMS.items():
        path = save(tmp_path, write(rows))
        ratings = lab.read_ratings(path, grades=grades if "none" in grades else None)
        assert ratings.counts.tolist() == pairs(LABELS, 3), form
        assert (ratings.grades, ratings.n_items, len(ratings.raters)) == (grades, 7, 3), form


def test_random_tables_are_read_rightly_or_refused_with_a_way_out(tmp_path):
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(60):
        shape, n_grades = (rng.choice([4, 6, 12, 40]), rng.integers(2, 6)), rng.integers(2, 5)
        labels = rng.integers(n_grades, size=(shape[0], 1)) + rng.integers(-1, 2, shape)
        labels = np.where(rng.random(shape) < 0.1, -1, labels.clip(0, n_grades - 1))
        if len(set(labels.flat) - {-1}) < n_grades:
            continue
        grades = [list(range(4)), list(range(1, 5)), WORDS][rng.integers(3)][:n_grades]
        for rows in layouts(labels, grades).values():
            path = save(tmp_path, as_text(rows))
            try:
                counts = lab.read_ratings(path, grades=grades if "none" in grades else None).counts
            except ValueError as error:
                assert any(word in str(error) for word in ("header=", "raters=", "long=")), rows
                outcomes.append(False)
            else:
                assert counts.tolist() == pairs(labels, n_grades), rows
                outcomes.append(True)
    assert len(outcomes) > 500 and np.mean(outcomes) > 0.85


@pytest.mark.parametrize(
    ("layout", "reference"),
    [("header", " bob"), ("bare", 2), ("numbered cases", 3), ("numbered raters", 2), ("long", 2)],
)
def test_the_reference_gives_the_rows(tmp_path, layout, reference):
    path = save(tmp_path, as_text(layouts(LABELS, [1, 2, 3])[layout]))
    counts = lab.read_ratings(path, reference=reference).counts
    assert counts.tolist() == pairs(LABELS, 3, reference=1) != counts.T.tolist()


@pytest.mark.parametrize("top", ["Eyes, round 2, final, 2024\na,b,c", "Eyes, final"])
def test_a_title_may_hold_the_delimiter(tmp_path, top):
    path = save(tmp_path, top + "\n" + as_text(layouts(LABELS, [1, 2, 3])["bare"]))
    assert lab.read_ratings(path).counts.tolist() == pairs(LABELS, 3)


def test_na_is_a_blank_unless_it_is_a_grade(tmp_path):
    path = save(tmp_path, "a,b\nNA,low\nlow,high\nNA,NA")
    assert lab.read_ratings(path, grades=["low", "high"]).counts.sum() == 2
    assert lab.read_ratings(path, grades=["NA", "low", "high"]).counts.sum() == 6


@pytest.mark.parametrize(
    ("content", "message", "options", "total"),
    [
        ("1,2,3\n2,2,2\n1,3,3", "Row 1.*header=True", {"header": False}, 18),
        ("1,2,3\n2,2,2\n1,3,3", "Row 1.*header=True", {"header": True}, 12),
        ("1,1,1\n2,3,3\n3,2,3", "case numbers.*raters=", {"raters": [2, 3]}, 6),
        ("a,b,age\n1,2,50\n2,2,61\n1,1,50", "'age'.*raters=", {"raters": ["a", "b"]}, 6),
        ("a,b,x\n1,2,ok\n2,2,ok\n1,1,ok", "'x'.*raters=", {"raters": ["a", "b"]}, 6),
        ("1,1,2\n1,2,2\n2,1,1\n2,2,2\n3,1,1\n3,2,1", "long=", {"long": (1, 2, 3)}, 6),
        ("a,b\nnone,mild\nmild,mild", "order.*grades=", {"grades": WORDS}, 4),
    ],
)
def test_the_argument_in_the_error_settles_it(tmp_path, content, message, options, total):
    path = save(tmp_path, content)
    with pytest.raises(ValueError, match=message):
        lab.read_ratings(path)
    assert lab.read_ratings(path, **options).counts.sum() == total


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("item,rater,grade\n1,a,1\n,b,2", {}, "missing in row 3"),
        ("item,rater,grade\n1,a,1\n2,b,2", {}, "No item was graded by two"),
        ("a,b\n1,2\n2,22\n1,1", {}, "'22' in row 3"),
        ("a,b\n2,2\n2,1", {"reference": "c"}, "reference='c'"),
        ("2,2\n2,1", {"reference": 0}, "counts columns from 1"),
        ("rater,x,y,z\nAnn,1,2,2\nBob,1,2,1", {}, "transpose"),
        ("low,high\n" + "3,0\n2,1\n0,3\n1,2\n" * 3, {}, "count votes"),
        ("nolle,mild\nmild,mild\nnone,none", {"grades": WORDS}, "'nolle' in row 1"),
    ],
)
def test_errors_name_the_cause(tmp_path, content, options, message):
    with pytest.raises(ValueError, match=message):
        lab.read_ratings(save(tmp_path, content), **options)


def test_raters_in_the_first_column_are_asked_about(tmp_path):
    rows = [[f"reader{r}", f"scan{i}", i % 2] for r in range(3) for i in range(6)]
    path = save(tmp_path, as_text(rows, "\t"))
    with pytest.raises(ValueError, match="long="):
        lab.read_ratings(path)
    ratings = lab.read_ratings(path, long=(2, 1, 3))
    assert ratings.counts.tolist() == [[18, 0], [0, 18]]
    assert "long: item 'column 2', rater 'column 1', grade 'column 3'" in repr(ratings)


@pytest.mark.parametrize("rater", ["rater_id", "doc"])
def test_a_long_table_of_numbers_is_not_taken_for_a_wide_one(tmp_path, rater):
    rows = [[100 + i, r, i % 3, 1] for i in range(9) for r in (1, 2)]
    path = save(tmp_path, as_text([["patient_id", rater, "dr_grade", "gradable"], *rows]))
    with pytest.raises(ValueError, match="long="):
        lab.read_ratings(path)
    ratings = lab.read_ratings(path, long=("patient_id", rater, "dr_grade"))
    assert (ratings.counts.tolist(), ratings.n_items) == ((6 * np.eye(3)).tolist(), 9)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda t: t[["who", "dr", "case"]],
        lambda t: t.assign(row=range(len(t))),
        lambda t: t.set_index("case"),
    ],
    ids=["item last", "row numbers", "item in the index"],
)
def test_items_that_meet_each_rater_once_are_asked_about(arrange):
    rows = [[100 + i, who, i % 3] for i in range(9) for who in (1, 2)]
    table = arrange(pd.DataFrame(rows, columns=["case", "who", "dr"]))
    with pytest.raises(ValueError, match="long="):
        lab.read_ratings(table)
    counts = lab.read_ratings(table, long=("case", "who", "dr")).counts
    assert counts.tolist() == (6 * np.eye(3)).tolist()


@pytest.mark.parametrize(
    ("corner", "cases", "message"),
    [("patient", [1, 2, 3, 3, 4, 5, 6], "may be long"), ("", [0, 1, 2, 0, 1, 2, 0], "saved index")],
)
def test_a_doubtful_first_column_is_asked_about(tmp_path, corner, cases, message):
    labels = np.column_stack([cases, LABELS.clip(0)])
    path = save(tmp_path, as_text([[corner, *RATERS[:3]], *labels]))
    with pytest.raises(ValueError, match=f"{message}.*raters="):
        lab.read_ratings(path)
    assert lab.read_ratings(path, raters=RATERS[:3]).counts.tolist() == pairs(labels[:, 1:], 3)


def test_a_column_that_follows_no_rater_is_asked_about():
    rng = np.random.default_rng(0)
    labels = (rng.integers(3, size=(200, 1)) + rng.choice([-1, 0, 0, 0, 1], (200, 3))).clip(0, 2)
    table = pd.DataFrame(labels, columns=RATERS[:3]).assign(quality=rng.integers(3, size=200))
    with pytest.raises(ValueError, match=r"'quality' hardly agrees.*raters="):
        lab.read_ratings(table)
    assert lab.read_ratings(table, raters=RATERS[:3]).counts.tolist() == pairs(labels, 3)


@pytest.mark.parametrize("n_raters", [2, 3])
def test_a_consensus_is_not_taken_for_one_more_rater(n_raters):
    rng = np.random.default_rng(0)
    labels = (rng.integers(3, size=(200, 1)) + rng.choice([-1, 0, 0, 1], (200, 3))).clip(0, 2)
    table = pd.DataFrame(labels[:, :n_raters], columns=RATERS[:n_raters])
    table["agreed"] = np.median(labels, 1)
    with pytest.raises(ValueError, match=r"'agreed'.*consensus.*reference='agreed'.*raters="):
        lab.read_ratings(table)
    every = table.to_numpy(int)
    assert lab.read_ratings(table, reference="agreed").counts.tolist() == pairs(every, 3, n_raters)
    assert lab.read_ratings(table, raters=list(table)).counts.tolist() == pairs(every, 3)


@pytest.mark.parametrize("with_two_eyes", [1, 20])
def test_two_eyes_are_not_taken_for_repeat_readings(tmp_path, with_two_eyes):
    eyes = [(i, "L", i % 3) for i in range(20)] + [(i, "R", 2) for i in range(with_two_eyes)]
    rows = [[i, eye, rater, grade] for i, eye, grade in eyes for rater in "AB"]
    path = save(tmp_path, as_text([["patient", "eye", "rater", "grade"], *rows]))
    with pytest.raises(ValueError, match="repeats=True") as error:
        lab.read_ratings(path)
    ratings = lab.read_ratings(
        path, long=literal_eval(re.search(r"long=(.*\))", str(error.value))[1])
    )
    assert ratings.counts.tolist() == np.diag([14, 14, 12 + 2 * with_two_eyes]).tolist()
    assert ratings.votes.loc[("0", "R")].tolist() == [0, 0, 2]
    assert lab.read_ratings(path, repeats=True).n_items == 20


def test_a_header_that_names_the_raters_outweighs_their_disagreement(tmp_path):
    rows = [[f"s{i}", name, j % 2] for i in range(3) for j, name in enumerate(RATERS[:4])]
    path = save(tmp_path, as_text([["photo", "reader", "dr"], *rows]))
    assert lab.read_ratings(path).counts.tolist() == [[6, 12], [12, 6]]


def test_a_dataframes_items_keep_their_type():
    table = wide_frame().set_axis(list("1234567"))
    assert list(lab.read_ratings(table).votes.index) == list("1234567")


def test_a_repeat_reading_is_paired_only_with_other_raters(tmp_path):
    ratings = lab.read_ratings(save(tmp_path, "item,rater,grade\n1,A,0\n1,A,1\n1,B,1"))
    assert ratings.counts.tolist() == [[0, 1], [1, 2]] and "1 repeat readings" in repr(ratings)


def wide_frame():
    table = pd.DataFrame(LABELS, pd.Index([f"P{i}" for i in range(7)], name="case"), RATERS[:3])
    return table.mask(table < 0)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda t: t,
        lambda t: t.reset_index(),
        lambda t: t.astype("Int64"),
        lambda t: t.rename_axis(columns="rater").stack().to_frame("grade"),
        lambda t: t.reset_index().melt("case", var_name="rater", value_name="grade"),
    ],
    ids=["indexed", "wide", "nullable", "stacked", "long"],
)
def test_a_dataframe_gives_the_counts_and_each_items_votes(arrange):
    ratings = lab.read_ratings(arrange(wide_frame()))
    votes = (LABELS[..., None] == np.arange(3)).sum(1)
    assert ratings.counts.tolist() == pairs(LABELS, 3)
    assert ratings.votes.loc[wide_frame().index].to_numpy().tolist() == votes.tolist()
    np.testing.assert_allclose(ratings.soft_targets, votes / votes.sum(1, keepdims=True))


def test_an_ordered_categorical_gives_the_grades():
    table = wide_frame().replace(dict(enumerate(WORDS)))
    ratings = lab.read_ratings(table.astype(pd.CategoricalDtype(WORDS, ordered=True)))
    assert (ratings.grades, ratings.counts.tolist()) == (WORDS, pairs(LABELS, 4))


def test_the_majority_leaves_out_ties_and_pairs():
    table = pd.DataFrame([[0, 0, 1], [0, 1, 2], [1, 1, None], [2, 2, 2]], columns=RATERS[:3])
    ratings = lab.read_ratings(table, reference="majority")
    assert ratings.counts.tolist() == [[2, 1, 0], [0, 0, 0], [0, 0, 3]]
    assert "which 2 items have" in repr(ratings) and ratings.n_items == 4


def test_a_model_trained_on_the_votes_predicts_their_shares():
    table = pd.DataFrame([[0, 0, 0, 1], [1, 1, 0, 0]] * 8, columns=RATERS[:4])
    ratings, x = lab.read_ratings(table), pd.DataFrame({"x": [-1.0, 1.0] * 8})
    part = lab.Part(x.loc[ratings.votes.index], ratings.soft_targets, len(ratings.grades))
    model = lab.fit(torch.nn.CrossEntropyLoss(), part, hidden=0, epochs=80, lr=0.1, progress=False)
    found = lab.predict(model, part.x[:2]).softmax(1)
    np.testing.assert_allclose(found, [[0.75, 0.25], [0.5, 0.5]], atol=0.02)


def estimated_errors(n_raters, rare, reference):
    """Each grade's error rate, from every pattern of votes weighted by its chance.

    Raters err independently, 15% of the time. ``counts`` adds over items, so this is the estimate
    that a very large study would give.
    """
    counts = np.zeros((2, 2))
    for ones in range(n_raters + 1):
        wrong = binom.pmf([ones, n_raters - ones], n_raters, 0.15)
        votes = [1] * ones + [0] * (n_raters - ones)
        table = pd.DataFrame([np.roll(votes, shift) for shift in range(n_raters)]).add_prefix("r")
        read = lab.read_ratings(table, grades=[0, 1], raters=list(table), reference=reference)
        counts += wrong @ [1 - rare, rare] * read.counts
    return 1 - label_given_truth(counts).diagonal().numpy()


@pytest.mark.parametrize(
    ("name", "n_raters", "reference"),
    [("One rater", 2, "r0"), *((f"The majority of {n}", n, "majority") for n in (3, 5, 9))],
)
def test_the_manual_states_each_references_bias(name, n_raters, reference):
    errors = (estimated_errors(n_raters, rare, reference) for rare in (0.3, 0.1, 0.03))
    row = " | ".join([name, *(f"{common:.0%}, {rare:.0%}" for common, rare in errors)])
    assert f"| {row} |" in (Path(__file__).parents[3] / "book/reference/files.md").read_text(
        "utf-8"
    )


def test_memory_grows_with_the_ratings_not_with_pairs_of_raters():
    n = 6_000
    table = pd.DataFrame(
        {"item": np.arange(n) // 2, "rater": np.arange(n), "grade": [0, 1] * 3_000}
    )
    tracemalloc.start()
    counts = lab.read_ratings(table).counts
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts.tolist() == [[0, 3_000], [3_000, 0]] and peak < n * n / 2
