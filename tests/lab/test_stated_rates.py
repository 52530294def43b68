"""The error rates in the reference are what the code gives. One entry of each table is redone."""

from pathlib import Path

import pytest

from tests.benchmarks import bench_compare, bench_policy
from tests.lab.simulation import claim_rate, graders, promise_rate

REFERENCE = Path(__file__).parents[2] / "book/reference"


def stated(page, case):
    """The first figure in a table's row, as a share."""
    lines = (REFERENCE / page).read_text(encoding="utf-8").splitlines()
    (row,) = (line for line in lines if line.startswith(f"| {case} |"))
    return float(row.split("|")[2].strip(" %")) / 100


def test_the_rate_of_false_winners():
    world = bench_compare.WORLDS["no gain, 3 erratic seeds, one rival"]
    rate = claim_rate(graders, "cost", bench_compare.RUNS, **world)
    assert rate == pytest.approx(stated("compare.md", "one rival, three erratic seeds"), abs=0.003)


def test_the_rate_of_kept_promises():
    rate = promise_rate(400, **bench_policy.PROMISES["300 patients"])
    assert rate == pytest.approx(stated("policy.md", "300 patients"), abs=0.003)
