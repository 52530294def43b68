"""Time forward plus backward of the losses and their peers, as ratios to cross-entropy.

Run it with ``make bench``. It prints the tables of book/reference/speed.md.
"""

import argparse
import ctypes
import gc
import math
import platform
import statistics
import time
from pathlib import Path

import torch
import torch.nn.functional as F

import losses

# Shape, then the goals for the focal and the regularised loss. A C x C matrix for 32,000 classes
# would take 4 GB, so that shape has no regularised loss.
SHAPES = [
    ((256, 5), 2.5, 2.6),
    ((65_536, 5), 0.5, 0.8),
    ((4_096, 1_000), 1.0, 1.5),
    ((4, 19, 256, 256), 1.15, 2.0),
    ((512, 32_000), 1.0, None),
]
PEERS = ["kornia", "MONAI", "imbalanced-losses"]


def contenders(n_classes, regularized):
    import imbalanced_losses
    import kornia.losses
    import monai.losses

    monai_focal = monai.losses.FocalLoss(to_onehot_y=True, gamma=2.0, use_softmax=True)
    found = {
        "cross-entropy": F.cross_entropy,
        "focal": losses.FocalLoss(gamma=2),
        "kornia": kornia.losses.FocalLoss(None, gamma=2.0, reduction="mean"),
        "MONAI": lambda z, y: monai_focal(z, y.unsqueeze(1)),
        "imbalanced-losses": imbalanced_losses.SoftmaxFocalLoss(gamma=2.0),
    }
    if regularized:
        M = losses.distance_matrix(n_classes, 2)
        found["regularised"] = losses.CostSensitiveRegularizedLoss(n_classes)
        found["textbook"] = lambda z, y: (
            F.cross_entropy(z, y) + 10 * (M[y].movedim(-1, 1) * z.softmax(1)).sum(1).mean()
        )
    return found


def hold_freed_memory():
    """Stop glibc from handing freed blocks back, so that a timed call takes no page faults."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(-4, 0)  # M_MMAP_MAX
        mallopt(-1, -1)  # M_TRIM_THRESHOLD


def inputs(shape):
    torch.manual_seed(0)
    return torch.randn(shape, requires_grad=True), torch.randint(shape[1], (shape[0], *shape[2:]))


def sample(criterion, logits, labels):
    """CPU seconds for one forward and backward.

    A sample is taken again if the kernel had to map pages or, for a short one, if another
    process ran in between and emptied the caches.
    """
    import resource  # not on Windows, where the tests still import this module

    short = logits.numel() < 10_000
    calls = 10 if short else 1
    for _ in range(5):
        for _ in range(3 if short else 0):  # refills the caches
            criterion(logits, labels).backward()
        before, start = resource.getrusage(resource.RUSAGE_SELF), time.thread_time()
        for _ in range(calls):
            logits.grad = None
            criterion(logits, labels).backward()
        seconds, after = time.thread_time() - start, resource.getrusage(resource.RUSAGE_SELF)
        interrupted = short and after.ru_nivcsw > before.ru_nivcsw
        if after.ru_minflt - before.ru_minflt < 16 and not interrupted:
            break
    return seconds / calls


def interleaved(jobs, rounds):
    """Sample each ``(criterion, logits, labels)`` once a round, in a rotating order."""
    names = list(jobs)
    times = {name: [] for name in names}
    gc.collect()
    for turn in range(rounds + 1):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            times[name].append(sample(*jobs[name]))
    return {name: seconds[1:] for name, seconds in times.items()}  # the first round warms up


def quartiles(times, name, baseline):
    ratios = [ours / theirs for ours, theirs in zip(times[name], times[baseline], strict=True)]
    return statistics.quantiles(ratios, n=4)


def kept_bytes(criterion, logits, labels):
    """The bytes that autograd holds between forward and backward, each storage counted once."""
    storages = {}

    def note(tensor):
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        criterion(logits, labels)
    return sum(storage.nbytes() for storage in storages.values())


@torch.no_grad()
def check_same_work(criteria, logits, labels):
    """kornia and MONAI average over the classes too; otherwise the values must agree."""
    value = {name: criterion(logits, labels) for name, criterion in criteria.items()}
    for name, factor in zip(PEERS, (logits.shape[1], logits.shape[1], 1), strict=True):
        torch.testing.assert_close(value[name] * factor, value["focal"], rtol=1e-4, atol=0)
    torch.testing.assert_close(value.get("textbook"), value.get("regularised"), rtol=1e-4, atol=0)


def measure(shape, goals, rounds):
    """One row of each of the focal, regularised and memory tables."""
    logits, labels = inputs(shape)
    criteria = contenders(shape[1], regularized=goals[1] is not None)
    check_same_work(criteria, logits, labels)
    rounds *= 10 if logits.numel() < 10_000 else 1
    times = interleaved({name: (c, logits, labels) for name, c in criteria.items()}, rounds)
    ratios = {name: quartiles(times, name, "cross-entropy") for name in criteria}

    def row(ours, goal, others):
        met = ratios[ours][1] <= min(goal, *(ratios[name][1] for name in others))
        cells = [spread(*ratios[name]) for name in (ours, *others)]
        return [label(shape), cells[0], f"{goal:g}, {'met' if met else '**missed**'}", *cells[1:]]

    baseline = f"{statistics.median(times['cross-entropy']) * 1e3:.3g} ms"
    kept = {name: kept_bytes(c, logits, labels) / logits.nbytes for name, c in criteria.items()}
    return (
        [*row("focal", goals[0], PEERS), baseline],
        None if goals[1] is None else row("regularised", goals[1], ["textbook"]),
        [label(shape), f"{logits.nbytes:,}"]
        + [f"{kept[name]:.2f}" if name in kept else "" for name in contenders(2, True)],
    )


def smoothed(shape, regularized, rounds):
    """Time and kept memory of the smoothed losses, which have no goal."""
    logits, labels = inputs(shape)
    criteria = {"focal": losses.FocalLoss(gamma=2, label_smoothing=0.1)}
    for base in ("ls", "gls") if regularized else ():
        criteria[base] = losses.CostSensitiveRegularizedLoss(shape[1], base_loss=base)
    jobs = {name: (c, logits, labels) for name, c in (criteria | {"ce": F.cross_entropy}).items()}
    times = interleaved(jobs, rounds)
    cells = [
        f"{spread(*quartiles(times, name, 'ce'))} / {kept_bytes(*jobs[name]) / logits.nbytes:.2f}"
        for name in criteria
    ]
    return [label(shape), *cells, *[""] * (3 - len(cells))]


def growth(shape, regularized, rounds):
    """Time and kept bytes at ten times the batch, as multiples of those at the batch."""
    small, large = inputs(shape), inputs((10 * shape[0], *shape[1:]))
    criteria = contenders(shape[1], regularized)
    cells = [label(shape)]
    for name in ("cross-entropy", "focal", "regularised"):
        if name not in criteria:
            cells.append("")
            continue
        criterion = criteria[name]
        times = interleaved({1: (criterion, *small), 10: (criterion, *large)}, rounds)
        memory = kept_bytes(criterion, *large) / kept_bytes(criterion, *small)
        cells.append(f"{quartiles(times, 10, 1)[1]:.1f} / {memory:.1f}")
    return cells


def spread(lower, median, upper):
    return f"{median:.2f} ±{(upper - lower) / 2:.2f}"


def label(shape):
    return "×".join(f"{size:,}" for size in shape)


def show(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *filter(None, rows)]:
        print("| " + " | ".join(row) + " |", flush=True)


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="samples of each loss (default 15)")
    parser.add_argument("--no-growth", action="store_true", help="skip the tenfold batches (7 GB)")
    options = parser.parse_args()
    hold_freed_memory()
    torch.set_num_threads(1)

    print(
        f"{processor()} ({torch.backends.cpu.get_cpu_capability()}), one thread, float32, "
        f"torch {torch.__version__}, {options.rounds} rounds."
    )
    rows = [measure(shape, goals, options.rounds) for shape, *goals in SHAPES]
    focal, regularized, memory = zip(*rows, strict=True)
    show("Focal loss", ["Logits", "Ours", "Goal", *PEERS, "Cross-entropy"], focal)
    show("Regularised loss", ["Logits", "Ours", "Goal", "Textbook"], regularized)
    header, *memory = zip(["Logits", "Their bytes", *contenders(2, True)], *memory, strict=True)
    show("Kept for backward", header, memory)
    show(
        "With smoothed labels",
        ["Logits", "Focal, time / kept", 'Regularised, `"ls"`', 'Regularised, `"gls"`'],
        [smoothed(shape, goal is not None, options.rounds) for shape, _, goal in SHAPES],
    )
    if not options.no_growth:
        rounds = max(3, math.ceil(options.rounds / 5))
        show(
            "Ten times the batch",
            ["Logits", "Cross-entropy, time / bytes", "Focal", "Regularised"],
            [growth(shape, goal is not None, rounds) for shape, _, goal in SHAPES],
        )


if __name__ == "__main__":
    main()
