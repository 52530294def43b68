from html.parser import HTMLParser

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from matplotlib.figure import Figure

from tests.lab.graded import GRADES, patients, quick

ODD = ["<b>none</b>", r"$\mild$ & {{ 7 * 7 }}", "sévère\n</pre><i>"]
NAME = r"<u>$\mine$</u>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def result():
    table = patients().replace(dict(zip(GRADES, ODD, strict=True))).assign(**{"<em>x": 1})
    with pytest.warns(UserWarning, match="constant"):
        return quick(table, grades=ODD, candidates={NAME: F.multi_margin_loss})


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    return Page(result.to_html(tmp_path_factory.mktemp("report") / "report.html"))


def test_report_is_whole_and_needs_nothing_else(result, page):
    for text in (result.verdict, result.code, "Who gets which grade", "Missed", torch.__version__):
        assert text in page.text
    assert f"{result.table.loc[result.choice, 'log_loss']:.3f}" in page.text
    assert [link[:15] for link in page.links] == ["data:image/png;"] * 3


def test_users_text_stays_text(result, page):
    assert not page.tags & {"b", "i", "u", "em", "script"}
    assert all(text in page.text for text in [*ODD, NAME, "<em>x"])
    exec(result.code, {})


def test_no_identifier_or_cell_reaches_the_report(tmp_path):
    table = patients().assign(name=[f"SECRET {i}" for i in range(400)], dose="SECRET dose")
    table = table.assign(ward=[f"SECRET{i // 2}" for i in range(400)]).set_index("name", drop=False)
    table.loc["SECRET 3", ["grade", "dose"]] = None, "SECRET"
    table.loc["SECRET 5", ["sugar", "dose"]] = np.inf, "12.5"
    with pytest.warns(UserWarning):
        result = quick(table, group="ward")
    assert all(any(row in note for note in result.notes) for row in ("SECRET 3", "SECRET 5"))
    text = Page(result.to_html(tmp_path / "report.html")).text
    assert "no grade (1 in all)" in text and "secret" not in text.lower()


def test_notebook_view_is_the_verdict_as_text(result, monkeypatch):
    monkeypatch.setattr(result._found, "choice", (NAME, "argmax"))
    assert "<u>" in repr(result)
    assert "&lt;u&gt;" in result._repr_html_() and "<u>" not in result._repr_html_()


def test_report_does_not_overwrite_data(result, tmp_path):
    with pytest.raises(ValueError, match="html"):
        result.to_html(tmp_path / "patients.csv")


def test_plot_draws_the_intervals_of_the_summary(result):
    ax = result.plot(Figure().subplots())
    row = [label.get_text().startswith(NAME) for label in ax.get_yticklabels()].index(True)
    (line,) = (line for line in ax.lines if list(line.get_ydata()) == [row, row])
    assert (
        list(line.get_xdata())
        == result.summary.loc[NAME].iloc[0][["gain_low", "gain_high"]].tolist()
    )
