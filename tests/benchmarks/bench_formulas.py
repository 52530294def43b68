"""Time each loss's plain formula against its textbook version, under torch.func.

Run it with ``make bench OF=formulas``. It prints the table "The plain formulas" of
book/reference/speed.md.
"""

import resource
import statistics
import time

import torch
import torch.nn.functional as F
from torch.func import grad, vmap

import losses
from tests.benchmarks.bench_losses import hold_freed_memory, spread, table, textbook_binary_focal

N, C, ROUNDS = 4_096, 1_000, 9


def pairs():
    """Each loss, its textbook version, and the logits and labels that both take."""
    torch.manual_seed(0)
    z, y = torch.randn(N, C), torch.randint(C, (N,))
    M, prior, T = losses.distance_matrix(C, 2), torch.rand(C) + 0.1, torch.randn(C, C).softmax(1)
    grades = torch.arange(C)

    def own(values, y):
        return values.gather(1, y[:, None])

    def focal(z, y):
        p = own(z.softmax(1), y)
        return ((1 - p) ** 2 * -p.log()).mean()

    def cost(z, y):
        return (M[y] * z.softmax(1)).sum(1).mean()

    def corn(z, y):
        asked, higher = grades <= y[:, None], grades < y[:, None]
        return (asked * -F.logsigmoid(torch.where(higher, z, -z))).sum(1).mean()

    def emd(z, y):
        return (z.softmax(1).cumsum(1) - (grades >= y[:, None]).float()).square().sum(1).mean()

    yes_or_no = (torch.rand(N, C) < 0.1).float()
    return {
        "focal": (losses.FocalLoss(gamma=2), focal, z, y),
        "binary focal": (losses.BinaryFocalLoss(), textbook_binary_focal, z, yes_or_no),
        "cost": (losses.CostSensitiveLoss(C, 2), cost, z, y),
        "regularised": (
            losses.CostSensitiveRegularizedLoss(C),
            lambda z, y: F.cross_entropy(z, y) + 10 * cost(z, y),
            z,
            y,
        ),
        "logit-adjusted": (
            losses.LogitAdjustedLoss(prior),
            lambda z, y: F.cross_entropy(z + prior.log(), y),
            z,
            y,
        ),
        "forward-corrected": (
            losses.ForwardCorrectedLoss(T),
            lambda z, y: -(z.softmax(1) * T.T[y]).sum(1).log().mean(),
            z,
            y,
        ),
        "SORD": (
            losses.SORDLoss(M),
            lambda z, y: F.cross_entropy(z, (-M[y]).softmax(1)),
            z,
            y,
        ),
        "squared EMD": (losses.SquaredEMDLoss(), emd, z, y),
        "CORN": (losses.CORNLoss(), corn, z, y),
    }


def for_each_case(loss):
    return vmap(grad(lambda z, y: loss(z[None], y[None])))


def seconds(function, *inputs):
    """CPU seconds for one call, which is made again if the kernel had to map pages."""
    for _ in range(5):
        faults, start = resource.getrusage(resource.RUSAGE_SELF).ru_minflt, time.thread_time()
        function(*inputs)
        taken = time.thread_time() - start
        if resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults < 16:
            break
    return taken


def ratio(ours, textbook, *inputs):
    """Ours over the textbook, which take turns. The first round warms up."""
    rounds = [seconds(ours, *inputs) / seconds(textbook, *inputs) for _ in range(ROUNDS + 1)]
    return spread(*statistics.quantiles(rounds[1:], n=4))


def main():
    hold_freed_memory()
    torch.set_num_threads(1)
    rows = []
    for name, (ours, textbook, *inputs) in pairs().items():
        torch.testing.assert_close(ours(*inputs), textbook(*inputs), rtol=1e-4, atol=0)
        ways = (grad, for_each_case)
        rows.append([name, *(ratio(way(ours), way(textbook), *inputs) for way in ways)])
    print(table("The plain formulas", ["Loss", "`grad`", "`vmap` of `grad`"], rows))


if __name__ == "__main__":
    main()
