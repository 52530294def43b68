import numpy as np
import pandas as pd
import pytest
import torch

from losses import lab
from losses.lab._reading.matrix import align_matrix
from tests.lab.saved import FORMS, save

M = [[0, 1, 2.5], [4, 0, 1.25], [50, 30, 0]]
WORDS = ["none", "mild", "severe"]


def shuffled(corner, names):
    """M under these names, with its columns in another order than its rows."""
    order = [1, 2, 0]
    body = [[name, *(row[j] for j in order)] for name, row in zip(names, M, strict=True)]
    return [[*corner, *(names[j] for j in order)], *body]


LAYOUTS = {
    "words": (shuffled(["truth"], WORDS), WORDS),
    "blank corner": (shuffled([""], WORDS), WORDS),
    "no corner": (shuffled([], WORDS), WORDS),
    "numbers": (shuffled([""], [1, 2, 3]), ["1", "2", "3"]),
    "numbers with a corner": (shuffled(["true/predicted"], [0, 1, 2]), ["0", "1", "2"]),
    "names above": ([WORDS, *M], WORDS),
    "names beside": ([[name, *row] for name, row in zip(WORDS, M, strict=True)], WORDS),
    "names on the right": ([[*row[1:], row[0]] for row in shuffled(["truth"], WORDS)], WORDS),
    "bare": (M, ["0", "1", "2"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_form_gives_the_same_matrix(tmp_path, layout):
    rows, names = LAYOUTS[layout]
    for form, write in FORMS.items():
        matrix = lab.read_matrix(save(tmp_path, write(rows)))
        assert matrix.to_numpy().tolist() == M, form
        assert [str(name).lower() for name in matrix.index] == names, form
        assert list(matrix.columns) == list(matrix.index), form


def test_a_distance_matrix_is_not_taken_for_its_own_header(tmp_path):
    matrix = lab.read_matrix(save(tmp_path, "0,1,2\n1,0,1\n2,1,0"))
    assert matrix.to_numpy().tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


def test_rows_are_ordered_by_number_or_by_grades(tmp_path):
    assert lab.read_matrix(save(tmp_path, ",1,2\n2,5,0\n1,0,1")).loc[2].tolist() == [5, 0]
    matrix = lab.read_matrix(save(tmp_path, ",b,a\nb,0,5\na,1,0"), grades=["A", "B"])
    assert matrix.to_dict("index") == {"A": {"A": 0, "B": 1}, "B": {"A": 5, "B": 0}}


def test_numbers_above_the_columns_need_header(tmp_path):
    path = save(tmp_path, "0,1\n0,1\n5,0")
    with pytest.raises(ValueError, match=r"3 by 2.*header=True"):
        lab.read_matrix(path)
    assert lab.read_matrix(path, header=True).to_numpy().tolist() == [[0, 1], [5, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,c\na,0,1\nb,5,0", "rows are named 'a', 'b' but the columns 'a', 'c'"),
        (",a,a\na,0,1\na,5,0", "named once"),
        (",a,b\na,,1\nb,5,0", "Row 2, column 2.*finite"),
        (",a,b\na,0,1\nb,high,0", "Row 3, column 2: 'high' is not a number"),
        (";a;b\na;0;1\nb;5.000;0", "Row 3.*decimal="),
        (",a,b,All\na,3,1,4\nb,1,3,4\nAll,4,4,9", "totals"),
        ("predicted\\true,a,b\na,0,1\nb,5,0", "transpose"),
        ("0,1,2\n1,0,1", "2 by 3"),
        ("1,2\n" * 101, "limit is 100"),
    ],
)
def test_errors_name_the_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        lab.read_matrix(save(tmp_path, content))


def test_a_matrix_is_aligned_by_name_where_it_has_names(tmp_path):
    backwards = np.array(M)[::-1, ::-1].tolist()
    assert align_matrix(pd.DataFrame(M, WORDS, WORDS), WORDS[::-1]).tolist() == backwards
    assert align_matrix(pd.DataFrame(M, columns=WORDS), WORDS[::-1]).tolist() == backwards
    numbered = lab.read_matrix(save(tmp_path, FORMS["clean"](shuffled([""], [0, 1, 2]))))
    assert align_matrix(numbered, [2, 1, 0]).tolist() == backwards
    for bare in (M, torch.tensor(M), pd.DataFrame(M)):
        assert align_matrix(bare, [2, 1, 0]).tolist() == M
    with pytest.raises(ValueError, match=r"M is labelled \['none'"):
        align_matrix(pd.DataFrame(M, WORDS, WORDS), [0, 1, 2])
    with pytest.raises(ValueError, match="2 by 2"):
        align_matrix(M, [0, 1])


COUNTS = [[40, 5], [3, 12]]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",Predicted,\nActual,well,ill\nwell,40,5\nill,3,12", ["well", "ill"]),
        (",,Predicted class,\n,,ill,well\nTrue class,well,5,40\n,ill,12,3", ["well", "ill"]),
        ("Actual \\ Predicted,well,ill\nwell,40,5\nill,3,12", ["well", "ill"]),
        (",Predicted ill,Predicted well\nActual well,5,40\nActual ill,12,3", ["well", "ill"]),
        (",pred_0,pred_1\ntrue_1,3,12\ntrue_0,40,5", [0, 1]),
        (",True,False\nTrue,40,5\nFalse,3,12", ["True", "False"]),
        ('"","V1","V2"\n"1",40,5\n"2",3,12', [0, 1]),
        ('"","X1","X2"\n"1",40,5\n"2",3,12', [1, 2]),
        ("pred,1,0\ntrue,,\n0,5,40\n1,12,3", [0, 1]),
        (",Predicted,Predicted\nActual,0,1\n0,40,5\n1,3,12", [0, 1]),
        ("Actual (rows), predicted (columns)\n,a,b\na,40,5\nb,3,12", ["a", "b"]),
        (",well,ill\n0,40,5\n1,3,12", ["well", "ill"]),
        ("# well,ill\n40,5\n3,12", ["well", "ill"]),
    ],
)
def test_titles_and_prefixes_are_not_grades(tmp_path, content, names):
    matrix = lab.read_matrix(save(tmp_path, content))
    assert (matrix.to_numpy().tolist(), list(matrix.index)) == (COUNTS, names)


@pytest.mark.parametrize(
    "top",
    [
        ",Actual,\nPredicted,a,b",
        ",Actual a,Actual b",
        "y_pred,a,b",
        "true,a,b\npred,,",
        "Columns are the truth\n,a,b",
        "Predicted (rows) vs actual (columns)\n,a,b",
        "Predicted severity \\ True severity,a,b",
        "Rows are predictions\n,a,b",
        "Rows: nurse; columns: doctor\n,a,b",
        "response\\truth,a,b",
        "Forecast\\Observed,a,b",
        "Answer-Truth,a,b",
        "nurse / doctor,a,b",
        ",Doctor,\nNurse,a,b",
        "Doctor,a,b\nNurse,,",
        ",,Doctor,\n,,a,b\nNurse,a,0,5\n,b,1,0",
        ",,Reference,\n,,a,b\nPrediction,a,0,5\n,b,1,0",
    ],
)
def test_titles_that_do_not_put_the_truth_in_the_rows_are_asked_about(tmp_path, top):
    path = save(tmp_path, top if top.endswith("0") else top + "\na,0,5\nb,1,0")
    with pytest.raises(ValueError, match=r'rows="truth".*rows="predictions"'):
        lab.read_matrix(path)
    assert lab.read_matrix(path, rows="truth").loc["a", "b"] == 5
    assert lab.read_matrix(path, rows="predictions").loc["a", "b"] == 1


@pytest.mark.parametrize(
    "content",
    [
        "truth\\grader,0,1\n0,0,1\n1,8,0",
        "doctor / predicted,0,1\n0,0,1\n1,8,0",
        "Costs of 2024\ncost,0,1\n0,0,1\n1,8,0",
        "truth,0,1,remarks\n0,0,1,a needless visit\n1,8,0,a miss",
        "truth,0,1,remarks\n0,0,1,\n1,8,0,a miss",
        "truth,meaning,a,b\na,sound,0,1\nb,faulty,8,0",
        ",truth,b,a\n0,a,1,0\n1,b,0,8",
        "meaning,truth,b,a\nsound,a,1,0\nfaulty,b,0,8",
        "truth,estimate,cost\nsound,faulty,1\nfaulty,sound,8",
        "cost,estimate,truth,remarks\n8,0,1,a miss\n1,1,0,",
        "% Rows\tColumns\n2\t2\n% Matrix elements\n0.0\t1.0\t\n8.0\t0.0\t",
    ],
)
def test_other_ways_of_writing_costs(tmp_path, content):
    assert lab.read_matrix(save(tmp_path, content)).to_numpy().tolist() == [[0, 1], [8, 0]]


@pytest.mark.parametrize("corner", ["", "Cost of decision"])
@pytest.mark.parametrize(
    "names", [["no referral", "ref"], ["watch", "decision"], ["no answer", "wrong answer"]]
)
def test_a_grade_may_be_named_like_a_title(tmp_path, names, corner):
    beside = [[name, *row] for name, row in zip(names, COUNTS, strict=True)]
    for rows in (beside, [names, *COUNTS], [[corner, *names], *beside]):
        matrix = lab.read_matrix(save(tmp_path, FORMS["clean"](rows)))
        assert (matrix.to_numpy().tolist(), list(matrix.index)) == (COUNTS, names)


@pytest.mark.parametrize("axis", [[0, 1], range(2)])
def test_a_crosstab_the_wrong_way_round_is_refused_until_transposed(axis):
    table = pd.DataFrame(COUNTS, pd.Index(axis, name="truth"), pd.Index(axis, name="pred")).T
    with pytest.raises(ValueError, match=r"M\.T"):
        align_matrix(table, [0, 1])
    assert align_matrix(table.T, [0, 1]).tolist() == COUNTS


@pytest.mark.parametrize(
    "content",
    [
        "Count,Column Labels,,\nRow Labels,a,b,Total\na,40,5,45\nb,3,12,15\nTotal,43,17,60",
        ",Summe,a,b\nSumme,60,43,17\na,45,40,5\nb,15,3,12",
        "40,5,45\n3,12,15\n43,17,60",
    ],
)
def test_totals_are_left_out_with_a_warning(tmp_path, content):
    with pytest.warns(UserWarning, match="hold totals"):
        assert lab.read_matrix(save(tmp_path, content)).to_numpy().tolist() == COUNTS


def test_grades_keep_a_row_that_only_looks_like_totals(tmp_path, recwarn):
    path = save(tmp_path, ",a,b,c\na,1,1,2\nb,1,1,2\nc,2,2,4")
    assert lab.read_matrix(path, grades=list("abc")).loc["c"].tolist() == [2, 2, 4] and not recwarn


@pytest.mark.parametrize("top", ["", "costs"])
def test_numpy_parts_columns_with_spaces(tmp_path, top):
    np.savetxt(tmp_path / "m.txt", M, header=top)
    with pytest.raises(ValueError, match='delimiter=" "'):
        lab.read_matrix(tmp_path / "m.txt")
    assert lab.read_matrix(tmp_path / "m.txt", delimiter=" ").to_numpy().tolist() == M


@pytest.mark.parametrize("form", FORMS)
def test_a_row_for_each_pair_gives_the_same_matrix(tmp_path, form):
    rows = [[WORDS[j], WORDS[i], M[i][j]] for i in range(3) for j in (2, 0, 1)]
    rows.insert(0, ["Prediction", "Reference", "Freq"])
    assert lab.read_matrix(save(tmp_path, FORMS[form](rows))).to_numpy().tolist() == M
    with pytest.raises(ValueError, match="each pair of grades once"):
        lab.read_matrix(save(tmp_path, FORMS[form](rows[:-1])))


def test_pairs_under_other_names_are_asked_about(tmp_path):
    pairs = "\na,a,40\nb,a,3\na,b,5\nb,b,12"
    path = save(tmp_path, "Var1,Var2,Freq" + pairs)
    with pytest.raises(ValueError, match=r'first column of grades.*rows="truth"'):
        lab.read_matrix(path)
    assert lab.read_matrix(path, rows="truth").to_numpy().tolist() == COUNTS
    assert lab.read_matrix(path, rows="predictions").to_numpy().T.tolist() == COUNTS
    with pytest.raises(ValueError, match="must be square") as error:
        lab.read_matrix(save(tmp_path, "x,y,z" + pairs))
    header = str(error.value).split()[-1].rstrip(".")
    assert lab.read_matrix(save(tmp_path, header + pairs)).to_numpy().tolist() == COUNTS


def test_totals_of_rounded_shares_are_left_out(tmp_path):
    path = save(tmp_path, ",a,b,Gesamt\na,33.3,6.7,40\nb,13.3,46.7,60\nGesamt,46.7,53.3,100")
    with pytest.warns(UserWarning, match="hold totals"):
        assert lab.read_matrix(path).to_numpy().tolist() == [[33.3, 6.7], [13.3, 46.7]]


def test_an_error_in_a_table_of_pairs_names_the_files_own_row(tmp_path):
    with pytest.raises(ValueError, match="Row 5, column 'n': 'x'"):
        lab.read_matrix(save(tmp_path, "truth,pred,n\na,a,9\na,b,2\nb,a,1\nb,b,x"))
