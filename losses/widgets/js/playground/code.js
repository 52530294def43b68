// The Python that does with `losses` what the right-hand panel does.

import { RULES } from "../maths/rules.js";
import { BETA, BOOST, LOSSES } from "./criterion.js";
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
export function pythonCode(settings) {
  const { loss, decision, M, model, optimizer, lr } = settings;
  const matrix = ["M = [", ...M.map((row) => `    [${row.join(", ")}],`), "]"];
  return [
    "import torch",
    "import losses",
    "",
    `# Here, model = ${MODELS[model].python(M.length)}`,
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
  ].join("\n");
}
