"""Record a release: its public interface, and pickles of what users store, with their values.

Run this with the package of a checkout of the release, and commit the folder that it writes::

    PYTHONPATH=CHECKOUT:. python tests/release/record.py tests/release/COMMIT
"""

import gzip
import json
import os
import pickle
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image

import losses
from losses import lab
from tests.release.record_decisions import COSTS, GRADES, decisions
from tests.release.surface import surface, widget_defaults


def loss_modules():
    modules = [
        losses.FocalLoss([0.5, 1, 2], gamma=1.5),
        losses.BinaryFocalLoss(alpha=0.3),
        losses.CostSensitiveLoss(3, M=COSTS),
        losses.CostSensitiveLoss(3, exp=2),
        losses.CostSensitiveRegularizedLoss(3, M=COSTS, lambd=2),
        *(
            losses.CostSensitiveRegularizedLoss(3, base_loss=base)
            for base in ("focal_loss", "gls", losses.FocalLoss(gamma=1))
        ),
        losses.ForwardCorrectedLoss([[0.8, 0.2, 0], [0.1, 0.8, 0.1], [0, 0.3, 0.7]]),
        losses.LogitAdjustedLoss([0.7, 0.2, 0.1]),
        losses.GaussianLabelSmoothingLoss(3, std=0.7),
        losses.SORDLoss(COSTS),
        losses.SquaredEMDLoss(),
        losses.ClassDistanceWeightedLoss(3, exp=2),
        losses.WeightedKappaLoss(COSTS),
        losses.CORNLoss(),
    ]
    cases = []
    for module in modules:
        logits, target = torch.randn(6, 3), torch.arange(6) % 3
        if isinstance(module, losses.CORNLoss):
            logits = logits[:, :2].clone()
        if isinstance(module, losses.BinaryFocalLoss):
            target = torch.eye(3)[target]
        cases.append((module, logits, target, module(logits, target)))
    return cases


def tables(rng):
    size = rng.normal(size=150).round(2)
    frame = pd.DataFrame({"size": size, "site": rng.choice(["north", "south"], 150)})
    grade = np.array(GRADES)[np.digitize(size + rng.normal(0, 0.4, 150), [0, 0.8])]
    result = lab.compare(
        frame.assign(grade=grade, patient=np.arange(150) // 2),
        "grade",
        grades=GRADES,
        group="patient",
        M=COSTS,
        candidates=["focal", "class_weights", "oversampling", "cost_regularized", "corn"],
        epochs=3,
        trials=2,
        seeds=3,
        progress=False,
    )
    health = lab.load_health()
    table = type(health)(
        health.features[:300].copy(), health.labels[:300], health.grades, health.groups[:300]
    )
    train, _, test = table.split(seed=1)
    model = lab.fit(losses.FocalLoss(), train, hidden=4, epochs=2, progress=False)
    probs = result.probabilities("focal")
    return {
        "comparison": (result, result.table, result.choice, result.fits, probs),
        "table": (table, test),
        "table_model": (model, test, lab.predict(model, test.x)),
    }


def images(rng):
    for grade in range(2):
        Path(f"photos/{grade}").mkdir(parents=True)
        for i in range(5):
            pixels = rng.integers(0, 128 * (grade + 1), (16, 16, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(f"photos/{grade}/{i}.png")
    read = lab.read_images("photos", size=16, progress=False)
    data = type(read)(read.grades, read._pixels[np.arange(10)], read._labels)
    train, _, test = data.split()
    model = lab.fit(losses.FocalLoss(), train, **data.settings | {"epochs": 1}, progress=False)
    # Paths are made relative, so that the pickle names no machine.
    read._pixels.paths = [Path(*path.parts[-3:]) for path in read._pixels.paths]
    read._pixels._scratch = Path("scratch")
    return {
        "folder": (read, read.test, read.test.labels.tolist(), read.test.images.paths),
        "images": (data, data.test, test),
        "image_model": (model, test, lab.predict(model, test.x)),
    }


def ratings():
    Path("raters.csv").write_text("case,first,second\na,0,0\nb,1,0\nc,1,1\nd,2,1\ne,2,2\n")
    found = lab.read_ratings("raters.csv")
    return {"ratings": (found, found.counts.tolist(), found.raters, found.n_items)}


def main(folder):
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        stored = {"losses": loss_modules()} | tables(rng) | images(rng) | ratings()
        stored |= decisions(rng, stored["images"][0], folder)
    answers = {name: given for name, (_, given) in stored["policies"].items()}
    write_lines(folder / "policy_answers.json", answers)
    for name, value in stored.items():
        (folder / f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(value), mtime=0))
    write_lines(folder / "surface.json", surface())
    write_lines(folder / "widget_defaults.json", widget_defaults())


def write_lines(path, entries):
    """JSON with one entry a line."""
    lines = (f"{json.dumps(name)}: {json.dumps(entries[name])}" for name in sorted(entries))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
