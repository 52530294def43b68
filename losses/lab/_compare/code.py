"""The chosen loss and its policy, as Python to paste."""

import numpy as np

from losses.cost import default_costs
from losses.lab._compare.findings import Findings
from losses.lab._policy.policy import Policy
from losses.lab._training.outputs import outputs_for


def code(found: Findings) -> str:
    """Return Python that defines the chosen ``criterion``, and ``decide(logits)`` for its rule."""
    loss, rule = found.choice
    job, M, n = found.jobs[loss], found.metric.M, len(found.grades)
    variant = found.study.variant(job)
    lines = ["import torch", "", "import losses", "", f"# Grades, from 0: {found.grades!r}"]
    if np.array_equal(M, default_costs(n)):
        lines.append(f"M = losses.distance_matrix({n}, exp=2)")
    elif np.array_equal(M, 1 - np.eye(n)):
        lines.append(f"M = 1 - torch.eye({n})")
    else:
        lines += ["M = [", *(f"    {row}," for row in M.tolist()), "]"]
    if variant.call:
        lines.append(f"criterion = {variant.call}")
    else:
        lines.append(f"# Train with your own candidate {loss!r}{variant.setting}.")
    if not variant.is_classifier:
        recipe = found.study.recipe(job)
        lines.append(f"lr = {job.lr}  # for Adam, with the model {recipe.name!r}")
        lines.append(f"weight_decay = {recipe.weight_decay}  # on the weights, not the biases")
    if variant.oversample:
        lines += [
            "",
            "",
            "def sampler(labels):  # for DataLoader(..., sampler=sampler(labels))",
            f"    weights = torch.tensor({variant.oversample})[labels]",
            "    return torch.utils.data.WeightedRandomSampler(weights, len(weights))",
        ]

    if variant.is_classifier:
        head, body = "def decide(probs):", ["probs = torch.as_tensor(probs)"]
    else:
        outputs = outputs_for(variant.subject, n)
        head = f"def decide(logits):  # the model has {outputs.count(n)} outputs"
        body = [f"probs = {outputs.value}"]
    body += _policy_code(found.policies[loss][rule])
    return "\n".join([*lines, "", "", head, *(f"    {line}" for line in body)]) + "\n"


def _policy_code(policy: Policy) -> list[str]:
    if policy.rule == "argmax":
        return ["return probs.argmax(1)"]
    lines = [
        "# Numbers below were fitted to one model. If you train again, fit them again.",
        f"temperature = {policy.temperature}",
        f"biases = probs.new_tensor({list(policy.biases)})",
        f"probs = (probs.clamp_min({policy.floor}).log() / temperature + biases).softmax(1)",
    ]
    if policy.setting is None:
        return [*lines, "return losses.min_cost_decision(probs, M)"]
    setting = f"probs.new_tensor({policy.setting.tolist()})"
    if policy.rule == "cut_points":
        expected = f"probs @ torch.arange({len(policy.grades)}).to(probs)"
        return [*lines, f"cuts = {setting}", f"return torch.bucketize({expected}, cuts)"]
    return [
        *lines,
        f"offsets, weights = {setting}",
        "return ((probs - offsets) * weights).argmax(1)",
    ]
