"""Which loss should I use? The entry point of a comparison."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress
from typing import Any, Unpack

import numpy as np
import pandas as pd
import torch

from losses import _checks
from losses.lab._compare.candidates import built_in, choose
from losses.lab._compare.predictor import features_of
from losses.lab._compare.result import Comparison
from losses.lab._compare.study import Study
from losses.lab._compare.task import Task
from losses.lab._data.dividing import check_split, divide, parts_of_loaded
from losses.lab._data.from_user import layout_of, loaded_table, user_table
from losses.lab._data.new_rows import RowCheck
from losses.lab._data.screening import screen_parts, screen_table
from losses.lab._data.splits import Part
from losses.lab._data.table import Table
from losses.lab._reading.arguments import grades_and_costs
from losses.lab._reading.cells import FileOptions
from losses.lab._reading.values import listing
from losses.lab._scoring.metrics import Metric, check_metric, positive_sets
from losses.lab._scoring.scores import positive_label
from losses.lab._training.loop import Model
from losses.lab._training.recipe import Source, recipe_for


def compare(
    data: Any,
    target: Any = None,
    *,
    grades: Iterable[Any] | None = None,
    ordered: bool = True,
    group: Any = None,
    group_repeats: bool = False,
    ignore: Any = None,
    trust: Any = None,
    split: Any = None,
    folds: int | None = None,
    M: Any = None,
    metric: str = "cost",
    referral_grade: Any = None,
    candidates: Any = None,
    model: Model | None = None,
    epochs: int | None = None,
    weight_decay: float | None = None,
    trials: int = 6,
    seeds: int = 5,
    seed: int = 0,
    device: str | torch.device | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **options: Unpack[FileOptions],
) -> Comparison:
    """Find out whether any loss beats cross-entropy with the right decision rule on your data.

    The rows are split 60/20/20. Cross-entropy first chooses the model and its weight decay. Every
    candidate then gets the same number of fits to choose its setting and learning rate, and is
    fitted again with fresh seeds. It gets a policy for each decision rule, and is scored on the
    test part; all else uses the validation part. A candidate that fails is named and left out. An
    interrupt returns what has finished.

    Args:
        data: A CSV, TSV or xlsx file, a DataFrame, an array of features, or a table or image
            set that ``losses.lab`` has loaded.
        target: The name of the grade column, or one grade a row. A row without a grade is left
            out, with a warning.
        grades: Every grade, lowest first. Evenly spaced numbers need none.
        ordered: False for classes without an order. Words then need no ``grades``, every mistake
            costs 1 by default, and no ordinal loss, rule or score is used.
        group: A column, or one value a row. Rows of one group (a patient) stay in one part. By
            default a column called ``patient`` or the like is used, and any other that seems to
            name patients is asked about. False says that all rows are separate cases.
        group_repeats: Keep rows with identical features in one part, even if they could be
            coincidences. Those that could not are kept together unless ``group`` is False.
        ignore: Columns that are not features.
        trust: Columns to take as they are, though they look like identifiers or give the grade
            away, or True for all. Needed only when an error or a warning asks for it.
        split: Your own split: a column, or one value a row, that says ``"train"``,
            ``"validation"`` or ``"test"``.
        folds: Test every row once, in this many folds, and tune inside each. On a small data set
            this narrows the intervals, at this many times the work.
        M: Costs, rows being truth: a tensor, array or list, or a DataFrame or file that is
            matched to the grades by name. The default is ``distance_matrix(C, exp=2)``.
        metric: What to tune for and judge by: ``"cost"``, ``"qwk"``, ``"accuracy"``,
            ``"balanced_accuracy"``, ``"macro_f1"`` or ``"average_precision"``. The baseline is
            cross-entropy with the rule that suits it.
        referral_grade: What counts as positive for sensitivity, specificity and average precision,
            as for :func:`score`.
        candidates: A list of built-in names (``"all"`` is the default) and dictionaries. A
            dictionary maps a name to your own loss or scikit-learn classifier, or to a list of
            them to choose among. Cross-entropy is always tried.
        model: The network that every loss trains, as for :func:`fit`. For a table, the default is
            a linear model or a small network, whichever does better on the validation part.
        epochs: Passes over the training part; 20 for a table. The best epoch is kept.
        weight_decay: As for :func:`fit`, and scaled to the size of each loss. For rows of features,
            the default is chosen on the validation part.
        trials: Fits that each candidate may spend on tuning.
        seeds: Final fits of each candidate.
        seed: Sets the split and every fit.
        device: Where to train, as for :func:`fit`. By default a small table stays on the CPU.
        n_jobs: Fits to run at once, as in joblib: -1 uses every core, or a whole Dask cluster.
            The default is up to four for built-in losses on a large table, else one.
        progress: Show a progress bar on stderr.
        **options: ``sheet``, ``header``, ``delimiter``, ``decimal``, ``encoding`` or ``text``,
            needed only when an error asks for one.

    Returns:
        The verdict, the table of scores, a plot, a report, and the chosen model to predict with.

    Example:
        >>> x = np.random.default_rng(0).normal(size=(300, 2))
        >>> y = np.digitize(x.sum(1), [0, 1.5])
        >>> result = compare(x, y, candidates=["focal"], trials=1, seeds=3, progress=False)
        >>> result.choice
        ('cross_entropy', 'min_cost')
    """
    trials, seeds = _checks.integer(trials, "trials", low=1), _checks.integer(seeds, "seeds", low=1)
    seed = _checks.integer(seed, "seed", low=0)
    epochs = None if epochs is None else _checks.integer(epochs, "epochs", low=1)
    folds = None if folds is None else _checks.integer(folds, "folds", low=2)
    check_metric(metric, ordered)
    check_split(split, folds)

    # A DataFrame with columns called grades and split would pass for a Source.
    if isinstance(data, Source) and not isinstance(data, pd.DataFrame):
        given = {"target": target, "grades": grades, "group": group, "ignore": ignore} | options
        if not isinstance(data, Table):
            given |= {"trust": trust, "group_repeats": group_repeats or None}
        elif group is False:
            del given["group"]
        if extra := [name for name, value in given.items() if value is not None]:
            raise TypeError(
                f"{extra[0]}= is for a file, a DataFrame or an array; {data!r} has its own"
            )
        split = None if split is None else parts_of_loaded(data, split)
        found = loaded_table(data, split, trust) if isinstance(data, Table) else None
    else:
        found = user_table(
            data,
            target,
            grades=grades,
            group=None if group is False else group,
            ignore=ignore,
            trust=trust,
            split=split,
            ordered=ordered,
            options=options,
        )
    notes: list[str] = []
    steps: list[Callable[[Any], Any]] = []
    layout = ""
    if found is not None:
        was_read = bool(found.layout)
        found = screen_table(found, independent=group is False, group_repeats=group_repeats)
        data, notes, split = found.table, found.notes, found.split
        check = RowCheck(data.features, data.labels, found.columns.kinds)
        steps = [partial(features_of, found.columns), check]
        layout = layout_of(found) if was_read else ""
    names, costs = grades_and_costs(data.grades, M, ordered=ordered)
    if not np.ptp(costs, axis=1).any():
        raise ValueError("M gives every answer the same cost, so there is nothing to compare")

    splits, preprocess = divide(data, split, folds, seed)
    train = splits[0][0]
    positive = positive_label(referral_grade, names, ordered, train.y.numpy())
    judge = Metric(metric, costs, ordered, positive)
    notes += screen_parts(splits, names)
    if judge.ranks:
        _check_positives(splits, names, judge)
    if seeds < 3:
        notes.append(f"With seeds={seeds} the intervals may miss the luck of training.")

    recipe = recipe_for(data, train, model, epochs, device, weight_decay, trials)
    first, *others = (Task(*parts, recipe, judge) for parts in splits)
    chosen = choose(candidates, built_in(first.counts, costs), trials, ordered)
    for name, variants in chosen.items():
        if len(train.x.shape) != 2 and any(variant.is_classifier for variant in variants):
            raise ValueError(f"candidate {name!r} needs rows of features, not images")
    for note in notes:
        warnings.warn(note, stacklevel=2)
    own_split = split is not None or not hasattr(data, "_divide")
    study = Study(first, chosen, trials, seeds, seed, tuple(others), own_split)
    result = Comparison(study, names, notes, [*steps, preprocess], layout)
    return result.resume(n_jobs=n_jobs, progress=progress)


def _check_positives(
    splits: list[tuple[Part, Part, Part]], grades: list[Any], judge: Metric
) -> None:
    """Refuse parts on which average precision would be undefined."""
    parts = [("validation", val.y) for _, val, _ in splits]
    for name, y in [*parts, ("test", torch.cat([test.y for _, _, test in splits]))]:
        if not positive_sets(y.numpy(), judge):
            raise ValueError(
                f"average precision looks for {listing(compress(grades, judge.positive))}, but the "
                f"{name} part has no such row. Add such cases, or change referral_grade or metric."
            )
