// The Python that does with `losses` what the right-hand panel does.

import { RULES } from "../maths/rules.js";
import { python } from "../ui/format.js";
import { BETA, BOOST, LOSSES } from "./criterion.js";
import { DATASETS, POINT_COUNT, classShares } from "./data.js";
import { MODELS } from "./network.js";
import { STEPS } from "./run.js";

/** @import { Settings } from "./settings.js" */

/** @param {Settings} settings */
function criterionLines({ loss, gamma, class_weights, lambd, M }) {
  const size = M.length;
  const { base, costs } = LOSSES[loss];
  if (!base) return [`criterion = losses.CostSensitiveLoss(${size}, M=M)`];

  const weights = {
    balanced: `compute_class_weights(y, ${size}, minority_boost=1)`,
    boosted: `compute_class_weights(y, ${size}, minority_boost=${BOOST})`,
    effective: `effective_number_weights(y, ${size}, beta=${BETA})`,
  }[class_weights];
  const lines = weights ? [`alpha = losses.${weights}`] : [];
  const plain = base === "ce" && !weights;
  if (base === "ce" && weights) lines.push("# With gamma 0, focal loss is cross-entropy.");
  const focal = `losses.FocalLoss(${weights ? "alpha, " : ""}gamma=${base === "ce" ? 0 : gamma})`;
  if (!costs) return [...lines, `criterion = ${plain ? "torch.nn.CrossEntropyLoss()" : focal}`];
  return [
    ...lines,
    "criterion = losses.CostSensitiveRegularizedLoss(",
    `    ${size}, base_loss=${plain ? '"ce"' : focal}, lambd=${lambd}, M=M`,
    ")",
  ];
}

/** @param {Settings} settings */
function dataLines(settings) {
  const { classes } = DATASETS[settings.dataset];
  const counts = classShares(settings).map((share) => Math.round(POINT_COUNT * share));
  const noise = [
    `wrong = torch.rand(len(y)) < ${settings.noise}`,
    `y = (y + wrong * torch.randint(1, ${classes.length}, y.shape)) % ${classes.length}`,
  ];
  return [
    "# New points from the playground's classes. Put your own x, y and model here.",
    `torch.manual_seed(${settings.seed})`,
    `centers = torch.tensor(${python(classes.map(([x, y]) => [x, y]))})`,
    `spreads = torch.tensor(${python(classes.map(([, , spread]) => spread))})`,
    `y = torch.repeat_interleave(torch.tensor(${python(counts)}))`,
    "x = centers[y] + spreads[y, None] * torch.randn(len(y), 2)",
    ...(settings.noise ? noise : []),
  ];
}

/** @param {Settings} settings */
export function pythonCode(settings) {
  const { loss, decision, M, model, optimizer, lr } = settings;
  const matrix = ["M = [", ...M.map((row) => `    [${row.join(", ")}],`), "]"];
  return [
    "import torch",
    "from torch import nn",
    "import losses",
    "",
    ...dataLines(settings),
    `model = ${MODELS[model].python(M.length)}`,
    "",
    ...(LOSSES[loss].costs || decision === "min_cost" ? matrix : []),
    ...criterionLines(settings),
    `optimizer = torch.optim.${optimizer === "sgd" ? "SGD" : "Adam"}(model.parameters(), lr=${lr})`,
    `for step in range(${STEPS}):`,
    "    optimizer.zero_grad()",
    "    criterion(model(x), y).backward()",
    "    optimizer.step()",
    "",
    "probs = model(x).detach().softmax(dim=1)",
    ...RULES[decision].python(M.length),
    `print("Answers of each class:", decisions.bincount(minlength=${M.length}).tolist())`,
  ].join("\n");
}
