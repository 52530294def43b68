"""The playground's data, training and scores against torch, SciPy and scikit-learn."""

import json
import re

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import losses
from tests.browser.playground import open_modules, settings_of

M3 = [[0, 1, 2], [3, 0.5, 1], [9, 4, 0]]
M5 = [[abs(i - j) * (0.5 if j < i else 0.125) for j in range(5)] for i in range(5)]

TRAIN = """(settings) => {
  const run = new Run(settings).advance(Infinity);
  const frame = run.frame();
  const plain = (value) => JSON.stringify(value, (_, v) => (ArrayBuffer.isView(v) ? [...v] : v));
  return plain({
    ...frame,
    start: new MODELS[settings.model].Model(settings.M.length, settings.seed).weights,
    weights: run.trainers.map((trainer) => trainer.network.weights),
    code: pythonCode(settings),
  });
}"""


@pytest.fixture(scope="module")
def evaluate(context):
    return open_modules(context, "run", "data", "network", "code").evaluate


@pytest.fixture
def float64():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


def train(evaluate, **settings):
    return json.loads(evaluate(TRAIN, settings_of(**settings)))


def network(run, weights):
    """The model that the page's code names, with these weights."""
    model = eval(re.search("(?m)^model = (.*)", run["code"])[1], {"nn": torch.nn})
    torch.nn.utils.vector_to_parameters(torch.tensor(weights), model.parameters())
    return model


def grid():
    along = (np.arange(120) + 0.5) / 20 - 3
    return np.stack(np.meshgrid(along, -along), -1).reshape(-1, 2)


def joint(evaluate, dataset, imbalance, at):
    """P(class) times its density, per cell of the grid, from SciPy's truncated normal."""
    classes = np.array(evaluate(f"DATASETS.{dataset}.classes"))
    shares = imbalance ** -classes[:, 3]
    mean, spread = classes[:, :2], classes[:, 2:3]
    density = stats.truncnorm.pdf(
        at[:, None], (-3 - mean) / spread, (3 - mean) / spread, mean, spread
    )
    return density.prod(-1) * shares / shares.sum() / 20**2


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "ce", "class_weights": "balanced"},
        {"loss": "ce", "optimizer": "sgd", "lr": 0.5, "decision": "min_cost", "M": M3},
        {"loss": "focal", "gamma": 0.5, "dataset": "blobs", "decision": "prior_corrected"},
        {
            "loss": "focal",
            "gamma": 5,
            "class_weights": "boosted",
            "dataset": "grades",
            "noise": 0.2,
        },
        {"loss": "cost", "dataset": "grades", "M": M5, "optimizer": "sgd", "lr": 0.2},
        {"loss": "regularized", "dataset": "grades", "M": M5, "lambd": 3, "seed": 7},
        {"loss": "regularized", "class_weights": "boosted", "M": M3, "decision": "min_cost"},
        {"loss": "regularized_focal", "class_weights": "effective", "M": M3, "noise": 0.1},
        {"loss": "regularized", "model": "linear", "dataset": "island", "M": M3},
    ],
    ids=lambda settings: "-".join(str(v) for k, v in settings.items() if k != "M"),
)
def test_the_printed_code_trains_the_same_network(evaluate, float64, settings):
    run = train(evaluate, **settings)
    x, y = torch.tensor(run["points"]["xy"]).view(-1, 2), torch.tensor(run["points"]["labels"])
    model = network(run, run["start"])
    scope = {"model": model, "x": x, "y": y}
    imports, _own_points, training, _ = run["code"].split("\n\n")
    exec(f"{imports}\n{training}", scope)

    trained = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    assert (trained - torch.tensor(run["start"])).abs().max() > 0.1
    torch.testing.assert_close(trained, torch.tensor(run["weights"][1]), rtol=0, atol=1e-8)

    logits = model(x).detach().requires_grad_()
    sizes = torch.autograd.grad(scope["criterion"](logits, y), logits)[0].norm(dim=1)
    panel = run["panels"][1]
    np.testing.assert_allclose(panel["gradientShares"], sizes / sizes.sum(), atol=1e-8)

    scope["x"] = torch.tensor(grid())
    exec(run["code"].split("\n\n")[-1], scope)
    assert scope["decisions"].tolist() == panel["decisions"]


def test_the_left_side_is_plain_cross_entropy_from_the_same_start(evaluate):
    data = {"dataset": "grades", "noise": 0.1, "seed": 3}
    fancy = train(evaluate, loss="regularized_focal", class_weights="balanced", **data)
    assert fancy["weights"][0] == train(evaluate, loss="ce", **data)["weights"][1]
    assert fancy["weights"][0] != fancy["weights"][1]


@pytest.mark.parametrize(("dataset", "M"), [("rare", M3), ("blobs", M3), ("grades", M5)])
def test_scores_are_taken_against_the_true_distribution(evaluate, float64, dataset, M):
    run = train(
        evaluate, dataset=dataset, M=M, imbalance=5, noise=0.2, baseline_decision="min_cost"
    )
    truth = joint(evaluate, dataset, 5, grid())
    assert run["leastCost"] == pytest.approx((truth @ M).min(1).sum(), rel=1e-3)

    panel, size = run["panels"][0], len(M)
    probs = network(run, run["weights"][0])(torch.tensor(grid())).detach().softmax(1)
    decisions = losses.min_cost_decision(probs, M).numpy()
    confusion = truth.T @ np.eye(size)[decisions]
    rows, columns = np.indices((size, size)).reshape(2, -1)
    expected = {
        "confusion": confusion,
        "cost": (confusion * M).sum(),
        "recall": confusion.diagonal() / confusion.sum(1),
        "kappa": cohen_kappa_score(
            rows, columns, weights="quadratic", sample_weight=confusion.ravel()
        ),
        "probabilityError": abs(probs.numpy() * truth.sum(1, keepdims=True) - truth).sum() / 2,
        "beliefs": probs[range(len(probs)), decisions],
    }
    for name, value in expected.items():
        np.testing.assert_allclose(panel[name], value, atol=1e-4, err_msg=name)

    # The optimal decision changes within half a cell of each point of the drawn boundary.
    ends = (np.reshape(run["boundary"], (-1, 2)) - 0.5) * [6, -6]
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 0.024
    near = [(joint(evaluate, dataset, 5, ends + step) @ M).argmin(1) for step in corners]
    assert len(ends) > 200
    assert np.ptp(near, axis=0).all()


@pytest.mark.parametrize("dataset", ["rare", "blobs", "grades", "island"])
def test_points_come_from_that_distribution(evaluate, dataset):
    draws = evaluate(
        "(all) => JSON.stringify(all.map(samplePoints))",
        [{"dataset": dataset, "imbalance": 10, "noise": 0.2, "seed": seed} for seed in range(20)],
    )
    xy, labels, truths = (
        np.concatenate([draw[name] for draw in json.loads(draws)])
        for name in ("xy", "labels", "truths")
    )
    xy, truth = xy.reshape(-1, 2), joint(evaluate, dataset, 10, grid())
    np.testing.assert_allclose(np.bincount(truths) / len(truths), truth.sum(0), atol=0.002)
    for c, density in enumerate(truth.T):
        for axis, marginal in enumerate([density.reshape(120, 120).sum(k) for k in (0, 1)]):
            cumulative = np.r_[0, marginal.cumsum() / marginal.sum()]
            sample = xy[truths == c, axis] * (1, -1)[axis]
            ranks = np.interp(sample, np.linspace(-3, 3, 121), cumulative)
            assert stats.kstest(ranks, "uniform").pvalue > 1e-3
    moves = np.bincount((labels - truths) % truth.shape[1]) / len(labels)
    np.testing.assert_allclose(moves[1:], 0.2 / (len(moves) - 1), atol=0.01)


def test_taking_over_a_network_never_changes_a_result(evaluate):
    changes = [
        {"gamma": 1},
        {"M": M3},
        {"lambd": 1},
        {"class_weights": "effective"},
        {"lr": 0.1},
        {"model": "linear"},
        {"optimizer": "sgd"},
        {"seed": 1},
        {"noise": 0.1},
        {"imbalance": 3},
        {"dataset": "blobs"},
        {"decision": "min_cost"},
    ]
    found = evaluate(
        """([settings, changes]) => {
          let run = new Run(settings).advance(Infinity);
          return changes.map((change) => {
            settings = { ...settings, ...change };
            run = new Run(settings, run);
            const kept = run.trainers.map((trainer) => trainer.steps > 0);
            run.frame();
            const costs = (it) => it.advance(Infinity).frame().panels.map(({ cost }) => cost);
            return [kept, costs(run), costs(new Run(settings))];
          });
        }""",
        [settings_of(loss="regularized_focal"), changes],
    )
    assert all(reused == fresh for _, reused, fresh in found)
    kept = [kept for kept, _, _ in found]
    assert kept == [[True, False]] * 4 + [[False, False]] * 7 + [[True, True]]
