"""A pasted matrix is read rightly, or changes nothing and says why."""

import numpy as np
import pandas as pd
import torch

from losses.widgets import CostMatrixEditor
from tests.browser.editor import BARE, DEFAULT, NAMED, NAMES, PASTE, M, cell, copied, message, table
from tests.browser.probe import press

FRAME = pd.DataFrame(M, NAMES, NAMES)
SPACED = ["no DR", "grade 1", "very severe"]
LARGE = [[0, 500, 1500], [2000, 0, 750], [15000, 1200000, 0]]


def misread(widget, expected):
    """The texts that do not give their matrix and names, with what the editor made of each."""
    faults = {}
    for text, wanted in expected.items():
        widget.locator(".lw-reset").dispatch_event("click")
        cell(widget, 0, 0).evaluate(PASTE, text)
        if table(widget) != wanted:
            faults[text] = table(widget), message(widget).inner_text()
    return faults


def test_blocks_as_programs_and_people_write_them(show):
    widget = show(CostMatrixEditor())
    quoted = ['say "no"', "a, b", "-ve"]
    for text, names in {
        BARE: DEFAULT,
        BARE.replace("\n", "\r\n") + "\r\n": DEFAULT,  # Excel on Windows
        BARE.replace("\n", "\t\n") + "\t\n\t\t\t\n": DEFAULT,  # a selection past the table
        BARE.replace(".", ","): DEFAULT,
        BARE.replace(".", ",").replace("\t", ";"): DEFAULT,
        BARE.replace("\t", ","): DEFAULT,
        BARE.replace("\t", "  "): DEFAULT,
        str(M): DEFAULT,
        NAMED: NAMES,
        "truth" + NAMED: NAMES,
        NAMED[1:]: NAMES,  # R
        "none\tmild\tsevere\n" + BARE: NAMES,
        NAMED.partition("\n")[2]: NAMES,
        "\tSevere\tNone\tMild\nnone\t3\t0\t1\nmild\t1.5\t2\t0\nsevere\t0\t9\t4": NAMES,
        "\tpred none\tpred mild\tpred severe\n"
        + "\n".join(f"true {line}" for line in NAMED.split("\n")[1:]): NAMES,
        NAMED.replace("none", "1").replace("mild", "2").replace("severe", "3"): ["1", "2", "3"],
        NAMED.replace("none", '"say ""no"""')
        .replace("mild", "a, b")
        .replace("severe", "'-ve"): quoted,
    }.items():
        press(widget, "Reset")
        cell(widget, 0, 0).evaluate(PASTE, text)
        assert table(widget) == (M, names), text


def test_a_block_that_cannot_be_read_changes_nothing_and_says_why(show):
    widget = show(CostMatrixEditor())
    before = table(widget)
    for text, reason in {
        BARE.replace("1.5", "high"): "Row “2”, column “3” is not a number",
        BARE.replace("1.5", ""): "differ in length|is empty",
        BARE.replace("1.5", "1,500"): "is ambiguous",
        BARE.replace("9", "9,5"): "mixes commas and points",
        "1,500\n2,500\n3,500": "is ambiguous",
        "0,1\n5,0": "may part columns or be decimal marks",
        "0\t1\t2\t3\n1\t0\t1\t2": "do not fit",
        "0\t1\n1\t0\t2\n1": "differ in length",
        "\n".join(["\t".join("1" * 9)] * 9): "has 9 grades",
        "predicted \\ true" + NAMED: "Transpose it",
        NAMED.replace("severe", "Total"): "totals",
        NAMED.replace("severe", "mild"): "Two grades are called “mild”",
        NAMED.replace("\tnone\tmild", "\tmild\tother"): "only partly match",
        "a\tb\tc\nd\te\tf": "is not a number",
        "a\tb\tc": "is not a number",
        "0\t15.000\n500\t0": "may be 15000 or 15",
        "15.000": "may be 15000 or 15",
        "0,1,000\n2,000,0": "thousands mark",
        "0 1 500\n2 500 0": "columns or thousands",
        "0,1,2\n0,1,3\n2,0,1.5\n9,4,0": "grades’ numbers",  # to_csv(index=False)
        BARE + "\n11\t5\t4.5": "totals",
        str(np.ones((40, 40))): "leaves numbers out",
        f"np.array({M}).T": "may change the numbers",
        f"np.transpose({M})": "may change the numbers",
        f"2 * np.array({M})": "is not a number|differ in length",
        "[0 1 3; 2 0 1.5; 9 4 0]'": "may change the numbers",
        "matrix(c(0, 2, 9, 1, 0, 4, 3, 1.5, 0), 3)": "R code",
        "[[0, 1], [nan, 0]]": "is not a number",
        "[[0, 1, 2], [1, 0]]": "differ in length",
        "[]": "no numbers",
        str(FRAME.rename_axis(index="predicted", columns="true")): "Transpose it",
        "          Reference\nPrediction a b\n         a 0 1\n         b 5 0": "Transpose it",
    }.items():
        cell(widget, 0, 0).evaluate(PASTE, text)
        said = message(widget).inner_text()
        assert said.startswith("Nothing was pasted") and table(widget) == before, text
        assert any(part in said for part in reason.split("|")), said


def test_what_python_prints(show):
    array, tensor = np.array(M), torch.tensor(M, requires_grad=True)
    bare = [
        str(array),
        repr(array.astype("float32")),
        np.array2string(array, precision=3, floatmode="fixed"),  # 1.500 is no thousand here
        np.array2string(array, formatter={"float": "{:.2e}".format}),
        np.array2string(array, max_line_width=10),
        str([list(row) for row in array]),
        str(tensor * 1),
        f"M = torch.tensor([\n\t{M[0]},  # none\n\t{M[1]},\n\t{M[2]},\n])",
    ]
    named = [
        str(FRAME),
        FRAME.to_csv(),
        str(FRAME.rename_axis(index="truth", columns="answer")),
        str(FRAME.rename_axis(index="truth")),
        str(FRAME.add_prefix("pred_").add_prefix("true_", axis=0)),
        str(FRAME.iloc[:, ::-1]),
        FRAME.to_string(show_dimensions=True),
        f"M={M}, class_names={NAMES}",
    ]
    expected = dict.fromkeys(bare, (M, DEFAULT)) | dict.fromkeys(named, (M, NAMES))
    expected[str(pd.DataFrame(M))] = M, ["0", "1", "2"]
    expected[str(pd.DataFrame(M, SPACED, SPACED))] = M, SPACED
    expected[str(pd.DataFrame(M, SPACED, SPACED).iloc[:, ::-1])] = M, SPACED
    expected[str(np.array(LARGE))] = LARGE, DEFAULT
    expected["[[0 1]\n [5 0]]"] = [[0, 1], [5, 0]], DEFAULT[:2]
    assert not misread(show(CostMatrixEditor()), expected)


def test_what_other_languages_print(show):
    bare = [
        "     [,1] [,2] [,3]\n[1,]    0    1  3.0\n[2,]    2    0  1.5\n[3,]    9    4  0.0",
        "[0 1 3; 2 0 1.5; 9 4 0]",
        "M = [0, 1, 3\n     2, 0, 1.5\n     9, 4, 0];",
        "M =\n\n         0    1.0000    3.0000\n    2.0000         0    1.5000\n"
        "    9.0000    4.0000         0\n",
        "3×3 Matrix{Float64}:\n 0.0  1.0  3.0\n 2.0  0.0  1.5\n 9.0  4.0  0.0",
        "{{0, 1, 3}, {2, 0, 1.5}, {9, 4, 0}}",
        r"$M = \begin{pmatrix} 0 & 1 & 3 \\ 2 & 0 & 1{,}5 \\ 9 & 4 & 0 \end{pmatrix}$",
    ]
    named = [
        "       none mild severe\nnone      0    1    3.0\nmild      2    0    1.5\n"
        "severe    9    4    0.0",
        "        answer\ntruth    none mild severe\n  none      0    1    3.0\n"
        "  mild      2    0    1.5\n  severe    9    4    0.0",
        "| | none | mild | severe |\n|:--|--:|--:|--:|\n| **none** | 0 | 1 | 3 |\n"
        "| **mild** | 2 | 0 | 1.5 |\n| **severe** | 9 | 4 | 0 |",
        "\\begin{tabular}{l|rrr}\n\\toprule\n & none & mild & severe \\\\\n\\midrule\n"
        "none & 0 & 1 & 3 \\\\\nmild & 2 & 0 & $1.5$ \\\\ \\hline\n"
        "\\textbf{severe} & 9 & 4 & 0 \\\\\n\\bottomrule\n\\end{tabular}",
    ]
    expected = dict.fromkeys(bare, (M, DEFAULT)) | dict.fromkeys(named, (M, NAMES))
    scaled = "ans =\n\n   1.0e+04 *\n\n         0    0.0500\n    1.5000         0\n"
    expected[scaled] = [[0, 500], [15000, 0]], DEFAULT[:2]
    assert not misread(show(CostMatrixEditor()), expected)


def test_thousands_and_totals(show):
    def written(mark, form="{}", between="\t"):
        rows = [[form.format(f"{cost:,}".replace(",", mark)) for cost in row] for row in LARGE]
        return "\n".join(between.join(row) for row in rows)

    texts = [*map(written, ",. '\u202f"), written(",", "${}"), written(".", "{} €")]
    texts += [written(",", between="  "), written(" ", between="   ")]
    expected = dict.fromkeys(texts, (LARGE, DEFAULT))
    expected[FRAME.to_csv(sep="\t", float_format="%.3f")] = M, NAMES  # 0.000 settles 1.500

    rows = FRAME.assign(Gesamt=FRAME.sum(axis=1))
    both = pd.concat([rows, rows.sum().to_frame("Gesamt").T])
    expected[both.to_csv(sep="\t", header=False, index=False)] = M, DEFAULT
    for frame in both, rows, both.iloc[:, :-1]:
        expected[frame.to_csv(sep="\t")] = M, NAMES
    counted = pd.crosstab(np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1]), margins=True)
    expected[str(counted)] = [[2, 1], [0, 2]], ["0", "1"]
    # Its last row is the sum of the others, and it has no totals.
    expected["0\t1\t0\n1\t0\t0\n1\t1\t0"] = [[0, 1, 0], [1, 0, 0], [1, 1, 0]], DEFAULT
    assert not misread(show(CostMatrixEditor()), expected)


def test_the_reader_settles_an_ambiguous_mark_and_a_copied_table_has_none(show, page):
    widget = show(CostMatrixEditor())
    for answer, cost in ("It is 1250", 1250), ("It is 1.25", 1.25):
        cell(widget, 0, 0).evaluate(PASTE, "0\t1.250\n500\t0")
        press(widget, answer)
        assert table(widget)[0] == [[0, cost], [500, 0]]
    cell(widget, 0, 1).fill("1.125")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    text = copied(page, widget, "Copy table")
    press(widget, "Reset")
    cell(widget, 0, 0).evaluate(PASTE, text)
    assert "[[0, 1.125], [500, 0]]" in widget.locator("code").inner_text()
