import dataclasses
import functools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn

import losses
from losses import lab
from losses.lab._data.splits import Part
from losses.lab._training import loop

CE = nn.CrossEntropyLoss()


@pytest.fixture(scope="module")
def diamonds():
    return lab.load_diamonds().split(train_size=1500)


@pytest.fixture
def part():
    x = torch.randn(200, 3, generator=torch.Generator().manual_seed(0))
    return Part(x, torch.bucketize(x[:, 0].contiguous(), torch.tensor([0.5, 1.3])), 3)


def fit(criterion, train, **options):
    return lab.fit(criterion, train, **{"epochs": 3, "progress": False} | options)


def weights(model):
    return nn.utils.parameters_to_vector(model.parameters())


def with_dropout(n_inputs, n_outputs):
    return nn.Sequential(nn.Linear(n_inputs, 8), nn.Dropout(), nn.Linear(8, n_outputs))


@pytest.mark.parametrize("options", [{}, {"optimizer": "sgd", "lr": 0.1}])
def test_learns_diamond_cuts(diamonds, options):
    train, _, test = diamonds
    logits = lab.predict(fit(CE, train, epochs=25, **options), test.x)
    assert lab.score(test.y, logits.softmax(1)).loc["argmax", "qwk"] > 0.65


def test_seed_decides_the_model_and_leaves_the_global_generator_alone(part):
    before = torch.get_rng_state()
    first = fit(CE, part, model=with_dropout)
    assert torch.equal(torch.get_rng_state(), before)
    torch.rand(5)
    assert torch.equal(weights(first), weights(fit(CE, part, model=with_dropout)))
    assert not torch.equal(weights(first), weights(fit(CE, part, model=with_dropout, seed=1)))


def test_callers_model_is_copied(part):
    model = nn.Linear(3, 3)
    before = weights(model).clone()
    with torch.no_grad():
        trained = fit(CE, part, model=model)
    assert torch.equal(weights(model), before)
    assert not torch.equal(weights(trained), before)


def test_corn_gets_one_output_fewer(part):
    assert lab.predict(fit(losses.CORNLoss(), part), part.x).shape == (200, 2)


def test_validation_part_stops_overfitting(part):
    noise = torch.randint(3, (2, 200), generator=torch.Generator().manual_seed(0))
    train, val = (dataclasses.replace(part, y=y) for y in noise)
    kept, last = (fit(CE, train, val=v, epochs=80, lr=0.03) for v in (val, None))
    assert CE(kept(val.x), val.y) < CE(last(val.x), val.y) - 0.2


def test_oversampling_draws_by_the_weights(part):
    seen = []
    fit(lambda z, y: seen.append(y) or CE(z, y), part, epochs=10, oversample=1 / part.y.bincount())
    assert (torch.cat(seen).bincount() / 2000).tolist() == pytest.approx([1 / 3] * 3, abs=0.04)


def test_lazy_images_are_read_a_batch_at_a_time_and_never_one_alone():
    class Lazy:
        shape, sizes = (33, 1, 4, 4), []

        def __getitem__(self, rows):
            self.sizes.append(len(rows))
            return torch.rand(len(rows), 1, 4, 4)

    model = nn.Sequential(nn.Flatten(), nn.BatchNorm1d(16), nn.Linear(16, 2))
    fit(CE, Part(Lazy(), torch.arange(33) % 2, 2), model=model, batch_size=16, epochs=1)
    assert Lazy.sizes == [11, 11, 11]


def test_predict_takes_arrays_and_restores_the_mode(part):
    model = with_dropout(3, 3)
    assert torch.equal(lab.predict(model, part.x.double().numpy()), lab.predict(model, part.x))
    assert model.training


def test_progress_goes_to_stderr(part, capsys):
    fit(CE, part, progress=True)
    out, err = capsys.readouterr()
    assert not out and "step" in err


@pytest.mark.parametrize(
    ("cuda", "mps", "name"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_device_order(monkeypatch, cuda, mps, name):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert loop.pick_device().type == name


def test_only_a_large_table_or_images_go_to_an_accelerator(part, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert weights(fit(CE, part)).is_cpu
    for shape in [(200, 30_000), (200, 3, 8, 8)]:
        large = dataclasses.replace(part, x=torch.zeros(()).expand(shape))
        assert loop.device_for(large, None).type == "mps"
        assert loop.device_for(large, "cpu").type == "cpu"


@pytest.mark.parametrize(
    "criterion",
    [
        losses.corn_loss,
        functools.partial(losses.corn_loss, reduction="mean"),
        lambda logits, target: losses.corn_loss(logits, target),
    ],
)
def test_corn_is_known_in_any_form(part, criterion):
    assert torch.equal(weights(fit(criterion, part)), weights(fit(losses.CORNLoss(), part)))


@pytest.mark.parametrize("criterion", [CE, losses.FocalLoss(gamma=0)])
def test_soft_targets_are_learned_as_they_are(criterion):
    votes = pd.DataFrame({"a": [0, 1] * 20, "b": [0, 1] * 20, "c": [0, 2] * 20, "d": [1, 0] * 20})
    ratings = lab.read_ratings(votes, raters=list("abcd"))
    train = lab.Part(np.eye(2)[[0, 1] * 20], ratings.soft_targets, 3)
    model = fit(criterion, train, val=train, hidden=0, epochs=100, lr=0.3)
    learned = lab.predict(model, np.eye(2)).softmax(1)
    assert learned.numpy() == pytest.approx(np.array([[3, 1, 0], [1, 2, 1]]) / 4, abs=0.02)


def test_soft_targets_are_oversampled_by_their_mean_weight():
    drawn = []

    def criterion(logits, target):
        drawn.append(target)
        return CE(logits, target)

    train = lab.Part(torch.zeros(2000, 1), torch.tensor([[1, 0], [0.5, 0.5]]).repeat(1000, 1), 2)
    fit(criterion, train, epochs=1, batch_size=2000, oversample=[1, 7])
    assert (drawn[-1][:, 1] > 0).float().mean() == pytest.approx(4 / 5, abs=0.03)


def test_a_part_of_your_own_is_matched_by_its_labels():
    x = pd.DataFrame({"age": [30, 70]}, index=["a", "b"])
    assert lab.Part(x, pd.Series({"b": True, "a": False}), 2).y.tolist() == [0, 1]
    assert lab.Part(x, torch.tensor([False, True]), 2).y.dtype == torch.int64
    soft = pd.DataFrame({1: [0.9, 0.2], 0: [0.1, 0.8]}, index=["b", "a"])
    assert lab.Part(x, soft, 2).y[:, 1].tolist() == pytest.approx([0.2, 0.9])
    with pytest.raises(ValueError, match="softmax"):
        lab.Part(x, soft - 1, 2)


def test_oversampling_weights_are_matched_by_their_index(part):
    by_count = 1 / pd.Series(2 - part.y).value_counts()
    models = [fit(CE, part, oversample=w) for w in (by_count, by_count.sort_index().tolist())]
    assert by_count.index.tolist() == [2, 1, 0] and torch.equal(*map(weights, models))


@pytest.mark.filterwarnings("error")
def test_raw_rows_are_refused_with_what_to_call(diamonds):
    train, _, test = diamonds
    model = fit(CE, train, epochs=1)
    lab.predict(model, test.x.numpy())
    for raw in (pd.DataFrame(test.x.numpy()), 50 + 10 * test.x.numpy()):
        with pytest.raises(ValueError, match=r"result\.predict\(rows\)"):
            lab.predict(model, raw)
    with pytest.raises(ValueError, match=r"result\.predict\(rows\)"):
        lab.predict(model, lab.load_diamonds().features[:3])


def test_weight_decay_is_the_penalty_of_a_logistic_regression(part):
    settings = {"hidden": 0, "epochs": 400, "lr": 0.1, "batch_size": len(part)}
    model = fit(CE, part, weight_decay=0.1, **settings)
    rival = LogisticRegression(C=1 / (0.1 * len(part)), tol=1e-8).fit(part.x, part.y)
    probs = lab.predict(model, part.x).softmax(1).numpy()
    assert probs == pytest.approx(rival.predict_proba(part.x), abs=2e-3)
    with pytest.raises(ValueError, match="weight_decay"):
        fit(CE, part, weight_decay=-1)


def test_divergence_is_an_error(part):
    with pytest.raises(FloatingPointError, match="learning rate"):
        fit(lambda z, y: z.sum() * np.nan, part)


@pytest.mark.parametrize(
    "options", [{"epochs": 0}, {"lr": -1}, {"optimizer": "lbfgs"}, {"oversample": [1, 1]}]
)
def test_bad_option_is_named(part, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fit(CE, part, **options)


def test_loss_must_give_one_number(part):
    with pytest.raises(ValueError, match="one number"):
        fit(losses.FocalLoss(reduction="none"), part)


def test_loading_imports_no_slow_package():
    code = (
        "import sys; from losses import lab; lab.load_diamonds(); lab.load_health(); "
        "print(*{'plotnine', 'statsmodels', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""
