// A whole Python program that trains the page's models with torch, and prints their scores.

import { FOLDS } from "./data.js";
import { DECAY, RATE, STEPS, recipeOf } from "./grader.js";
import { REPEATS } from "./settings.js";

// Apart from the rest, as `_join.py` takes any line that starts with "import" for JavaScript.
const IMPORTS = "import torch\nimport losses\nfrom losses import lab";

/** @param {import("./settings.js").Settings} settings */
export function pythonCode(settings) {
  const { base_loss, gamma, lambd, oversampling, M } = settings;
  const focal = `losses.FocalLoss(gamma=${gamma}, reduction="none")`;
  const decay = Number(recipeOf(settings).decay.toPrecision(12));
  return `${IMPORTS}

eyes = lab.load_eyes()
x = torch.tensor(eyes.features.to_numpy(), dtype=torch.float64)
y = torch.tensor(eyes.labels)
folds = torch.tensor(eyes.groups % ${FOLDS})  # by the patient's number
M = x.new_tensor([
${M.map((row) => `    [${row.join(", ")}],`).join("\n")}
])
criterion = losses.CostSensitiveRegularizedLoss(
    base_loss=${base_loss === "focal" ? focal : `"${base_loss}"`},
    lambd=${lambd}, M=M, reduction="none",
)


def train(x, y, criterion, decay, repeats):
    model = torch.nn.Linear(x.shape[1], 5, dtype=torch.float64)
    torch.nn.init.zeros_(model.weight)
    torch.nn.init.zeros_(model.bias)
    optimizer = torch.optim.Adam(model.parameters(), lr=${RATE})
    counted = x.new_tensor(repeats)[y]  # how often each photograph counts
    for step in range(${STEPS}):
        optimizer.zero_grad()
        loss = (counted * criterion(model(x), y)).sum() / counted.sum()
        (loss + decay / 2 * model.weight.square().sum()).backward()
        optimizer.step()
    return model


def held_out_answers(criterion, decay, repeats):
    answers = {rule: torch.empty_like(y) for rule in ("argmax", "min_cost", "cut_points")}
    for fold in range(${FOLDS}):
        seen, new = folds != fold, folds == fold
        model = train(x[seen], y[seen], criterion, decay, repeats)
        probs = model(x).detach().softmax(dim=1)
        # The cut-points give each grade as often as the training patients have it.
        expected = probs @ torch.arange(5).double()
        cuts = expected[seen].sort().values[y[seen].bincount().cumsum(0)[:-1] - 1]
        answers["argmax"][new] = probs[new].argmax(dim=1)
        answers["min_cost"][new] = losses.min_cost_decision(probs[new], M)
        answers["cut_points"][new] = torch.bucketize(expected[new], cuts)
    return answers


cross_entropy = torch.nn.CrossEntropyLoss(reduction="none")
plain = held_out_answers(cross_entropy, decay=${DECAY}, repeats=[${REPEATS.none.join(", ")}])
yours = held_out_answers(criterion, decay=${decay}, repeats=[${REPEATS[oversampling].join(", ")}])

# The page's intervals are about a tenth wider, as they allow for the overlap of the folds.
for metric in "qwk", "cost":  # qwk is kappa
    for rule in plain:
        both = {"cross-entropy": plain[rule], "your loss": yours[rule]}
        table = lab.paired_intervals(
            y, both, "cross-entropy", metric=metric, M=M, groups=eyes.groups
        )
        print(f"\\n{metric}, by {rule}")
        print(table[["score", "gain", "gain_low", "gain_high"]].round(4))
`;
}
