import ast
import json
import pickle

import numpy as np
import pytest
import torch
from PIL import Image

from losses import lab
from losses.lab._images import dataset
from losses.lab._training.networks import FlipAndRotate, SmallNetwork
from tests.lab.backbone import require_dinov2
from tests.lab.graded import QUICK


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Noisy images with no bright spot, a small one or a large one, at a random place."""
    folder, rng = tmp_path_factory.mktemp("spots"), np.random.default_rng(0)
    for i in range(120):
        pixels = rng.integers(40, 80, (28, 28, 3), dtype=np.uint8)
        (top, left), side = rng.integers(12, size=2), 8 * (i % 3)
        pixels[top : top + side, left : left + side] = 230
        (folder / str(i % 3)).mkdir(exist_ok=True)
        Image.fromarray(pixels).save(folder / str(i % 3) / f"{i}.png")
    return lab.read_images(folder, size=28, progress=False)


def trained(data, **changes):
    train, _, test = data.split()
    settings = data.settings | changes
    model = lab.fit(torch.nn.CrossEntropyLoss(), train, **settings, progress=False)
    return model, (lab.predict(model, test.x).argmax(1) == test.y).float().mean()


def saved_model(folder, kind):
    """A tiny model with random weights, saved as transformers saves one."""
    import transformers

    if kind == "resnet":
        config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    else:
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(kind, num_hidden_layers=1, **sizes)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def test_flips_and_turns_give_all_eight_symmetries_and_only_in_training():
    image = torch.arange(4.0).view(1, 1, 2, 2)
    turns = [side.rot90(k, (2, 3)) for side in (image, image.flip(3)) for k in range(4)]
    torch.manual_seed(0)
    seen = FlipAndRotate()(image.expand(200, 1, 2, 2))
    assert torch.equal(seen.unique(dim=0), torch.cat(turns).unique(dim=0))
    assert torch.equal(FlipAndRotate().eval()(seen), seen)


@pytest.mark.parametrize("size", [16, 28, 224])
def test_the_small_network_takes_any_size(size):
    assert SmallNetwork(3, 5, size=size)(torch.rand(2, 3, size, size)).shape == (2, 5)


def test_the_small_network_learns(data):
    assert trained(data, batch_size=16)[1] > 0.9


def test_compare_takes_images(data):
    result = lab.compare(data, candidates=["cost_regularized"], trials=1, seeds=2, progress=False)
    assert result.table.loc[("cost_regularized", "argmax"), "accuracy"] > 0.6
    assert result.probabilities("cross_entropy").shape == (2, 24, 3)


def test_thinning_changes_only_the_training_part(data):
    thinned = data.with_train_shares([6, 3, 1])
    assert np.bincount(thinned.train.labels).tolist() == [24, 12, 4]
    assert set(thinned.train.images.paths) < set(data.train.images.paths)
    assert thinned.test.images.paths == data.test.images.paths
    with pytest.raises(ValueError, match="3 positive numbers"):
        data.with_train_shares([1, 0, 1])


def test_dinov2_frozen_and_fine_tuned(data):
    name = require_dinov2()
    frozen = data.with_backbone(name, size=56, fine_tune=False, progress=False)
    train = frozen.split()[0]
    assert train.x.shape == (72, 768) and train.x.mean(0).abs().max() < 1e-4
    assert trained(frozen)[1] > 0.9

    tunable = data.with_backbone(name, size=28, fine_tune=True)
    before = tunable._backbone.model.embeddings.cls_token.clone()
    model, accuracy = trained(tunable, epochs=2)
    assert accuracy > 0.6
    assert not torch.equal(model[1].model.embeddings.cls_token.cpu(), before)
    assert torch.equal(tunable._backbone.model.embeddings.cls_token, before)


@pytest.mark.parametrize(("kind", "n_features"), [("resnet", 16), ("vit", 32)])
def test_a_backbone_from_a_folder(data, tmp_path, kind, n_features):
    folder = saved_model(tmp_path, kind)
    with pytest.raises(ValueError, match="does not give the mean and std") as error:
        data.with_backbone(folder)
    scaling = ast.literal_eval(str(error.value).rpartition("scaling=")[2])
    assumed = data.with_backbone(folder, size=32, fine_tune=False, scaling=scaling).split()[0]
    (folder / "preprocessor_config.json").write_text('{"image_mean": [0.1], "image_std": [0.9]}')
    stated = data.with_backbone(folder, size=32, fine_tune=False, progress=False).split()[0]
    assert stated.x.shape == (72, n_features) and not torch.allclose(stated.x, assumed.x, atol=0.1)


@pytest.mark.parametrize(
    ("stated", "mean", "std"),
    [
        ({"do_normalize": False, "image_mean": [0.5], "image_std": [0.5]}, 0, 1),
        ({"do_rescale": False, "image_mean": [127.5], "image_std": [51]}, 0.5, 0.2),
        ({"rescale_factor": 2 / 255, "image_mean": 1, "image_std": 1}, 0.5, 0.5),
    ],
)
def test_pixels_are_scaled_as_the_model_says(data, tmp_path, stated, mean, std):
    folder = saved_model(tmp_path, "resnet")
    (folder / "preprocessor_config.json").write_text(json.dumps(stated))
    backbone = data.with_backbone(folder, size=32, fine_tune=True)._backbone
    assert (backbone.mean.item(), backbone.std.item()) == pytest.approx((mean, std))


@pytest.mark.parametrize(("device", "dimensions"), [("cpu", 2), ("cuda", 4)])
def test_only_cuda_fine_tunes_by_default(data, tmp_path, monkeypatch, device, dimensions):
    monkeypatch.setattr(dataset, "pick_device", lambda: torch.device(device))
    chosen = data.with_backbone(saved_model(tmp_path, "resnet"), size=32, scaling=(0, 1))
    assert len(chosen.split()[0].x.shape) == dimensions


def test_what_is_not_an_image_model_is_refused(data, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no config\.json"):
        data.with_backbone(tmp_path)
    with pytest.raises(ValueError, match="takes no images"):
        data.with_backbone(saved_model(tmp_path, "bert"))


@pytest.mark.parametrize("frozen", [False, True])
def test_a_comparison_grades_new_images_as_it_did_the_test_part(data, frozen, tmp_path):
    if frozen:
        folder = saved_model(tmp_path, "resnet")
        data = data.with_backbone(folder, size=28, fine_tune=False, scaling=(0, 1))
    result = lab.compare(data, **QUICK)
    predictor = pickle.loads(pickle.dumps(result.predictor))
    expected = result.probabilities("cross_entropy", calibrated=True)[0]
    paths = list(data.test.images.paths)
    opened = [Image.open(path) for path in paths]
    for images in (paths, opened, np.array(opened), data.test):
        assert predictor.predict_proba(images) == pytest.approx(expected, abs=1e-3)
    assert predictor.predict(opened[0].resize((60, 40))).shape == (1,)
    with pytest.raises(ValueError, match="uint8"):
        predictor.predict(np.array(opened) / 255)
