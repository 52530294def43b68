"""EyesExplorer's numbers against those of the Python that it offers to copy."""

import numpy as np
import pytest
import torch
from sklearn.metrics import cohen_kappa_score, confusion_matrix

import losses
from losses import lab
from losses.widgets import EyesExplorer
from tests.browser.playground import open_modules

LOPSIDED = [[abs(i - j) * (2 if j < i else 0.5) for j in range(5)] for i in range(5)]

# Each run takes over the one before, as in the page.
TRAIN = """(settings) => {
  window.run = new Run({ ...settings, _eyes }, window.run).advance(Infinity);
  return [run.frame(), pythonCode(settings)];
}"""


@pytest.fixture(scope="module")
def evaluate(context):
    names = "run", "code", "compare", "data", "grader", "matrices"
    page = open_modules(context, *names, folder="eyes")
    page.evaluate("(data) => { Object.assign(window, data); }", EyesExplorer._bundled())
    return page.evaluate


def settings_of(**settings):
    widget = EyesExplorer(**settings)
    return widget.get_state(widget._setting_names())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"base_loss": "focal", "gamma": 1.5, "lambd": 3, "M": LOPSIDED, "oversampling": "authors"},
        {"base_loss": "gls", "lambd": 100, "oversampling": "authors"},
    ],
    ids=lambda settings: settings.get("base_loss", "default"),
)
def test_the_copied_code_gives_the_numbers_of_the_page(evaluate, capsys, settings):
    frame, code = evaluate(TRAIN, settings_of(**settings))
    scope = {}
    exec(code, scope)
    printed = capsys.readouterr().out
    y, M, patients = scope["y"].numpy(), scope["M"].numpy(), scope["eyes"].groups
    assert frame["patients"] == 400

    for rule, shown in frame["byRule"].items():
        both = {"base": scope["plain"][rule].numpy(), "yours": scope["yours"][rule].numpy()}
        assert (both["base"] != both["yours"]).any()
        for (side, answers), confusion in zip(both.items(), shown["confusions"], strict=True):
            assert confusion == confusion_matrix(y, answers).tolist()
            kappa = cohen_kappa_score(y, answers, weights="quadratic")
            assert shown["kappa"][side] == pytest.approx(kappa) and kappa > 0.3
            assert shown["cost"][side] == pytest.approx(M[y, answers].mean())
            recalls = [np.mean(answers[y == grade] == grade) for grade in range(5)]
            assert [pair[side] for pair in shown["recall"]] == pytest.approx(recalls)
            assert f"{kappa:.4f}".rstrip("0") in printed

        # The lab finds its intervals in another way, and this function does not allow for folds.
        for name, metric in ("kappa", "qwk"), ("cost", "cost"):
            found = lab.paired_intervals(y, both, "base", metric=metric, M=M, groups=patients)
            low, high = found.loc["yours", ["gain_low", "gain_high"]]
            assert shown[name]["margin"] == pytest.approx(1.25**0.5 * (high - low) / 2, rel=0.1)

    against = frame["againstCuts"]
    assert against["base"] == frame["byRule"]["cut_points"]["kappa"]["base"]
    assert against["yours"] == frame["byRule"]["argmax"]["kappa"]["yours"]


def test_noise_is_counted_in_patients_and_not_in_photographs(evaluate):
    def judged(gained):
        """The word for a recall that gains these of 40 patients' four photographs each."""
        return evaluate(
            """([byPatient, gained]) => {
              const eyes = { labels: Array(160).fill(1), byPatient };
              const score = (right) => {
                const answers = eyes.labels.map((_, row) => +right.includes(row));
                return scoreAnswers(eyes, answers, [[0, 1], [1, 0]], true);
              };
              return judge(compare(score([]), score(gained)).recall[1]);
            }""",
            [np.arange(160).reshape(40, 4).tolist(), list(gained)],
        )

    # Two-sided sign tests give p = 0.125 for four patients who all gain, and 0.03 for six.
    assert judged(range(16)) == "within noise"
    assert judged(range(0, 24, 4)) == "better"


def test_no_answer_depends_on_the_grades_of_its_own_fold(evaluate):
    eyes = lab.load_eyes()
    own = eyes.groups % 5 == 2
    before, after = evaluate(
        """([settings, gradings]) => gradings.map((grades) => {
          const grader = new Grader(unpack({ ..._eyes, grades }), recipeOf(settings));
          for (let step = 0; step < 10; step++) grader.trainers.forEach((it) => it.step());
          return grader.answers(settings.M);
        })""",
        [
            settings_of(oversampling="authors"),
            [eyes.labels.tolist(), np.where(own, 4 - eyes.labels, eyes.labels).tolist()],
        ],
    )
    for rule in "argmax", "min_cost", "cut_points":
        changed = np.not_equal(before[rule], after[rule])
        assert not changed[own].any() and changed[~own].any()


def test_the_matrices_are_the_packages(evaluate):
    blend = losses.observer_cost_matrix(losses.KRAUSE_2018, conditional="truth_given_label")
    torch.testing.assert_close(
        torch.tensor(evaluate("GRADERS")), blend / blend.max(), rtol=0, atol=5.1e-4
    )
    assert evaluate("QUADRATIC") == EyesExplorer().M == losses.distance_matrix(5, 2).tolist()
