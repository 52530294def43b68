"""Every loss compiles to one graph."""

import math
import shutil

import pytest
import torch
from torch.testing import assert_close

from tests.core.family import FAMILY, all_losses, run

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def _forget_compiled_code():
    torch.compiler.reset()


@all_losses
def test_module_and_function_make_one_graph(loss):
    criterion = loss()

    def both(logits, targets):
        labels, shares = targets
        return criterion(logits, labels) + loss.function(logits, shares, **loss.settings)

    (logits, labels), (_, shares) = loss.inputs(), loss.inputs(soft=True)
    labels[0] = -100
    compiled = torch.compile(both, fullgraph=True, backend="aot_eager")
    assert_close(run(compiled, logits, (labels, shares)), run(both, logits, (labels, shares)))


@pytest.mark.parametrize("base", [torch.nn.CrossEntropyLoss(), torch.nn.functional.cross_entropy])
def test_a_base_of_the_callers(base):
    loss = FAMILY["regularized-ce"]
    compiled = torch.compile(loss(base_loss=base), fullgraph=True, backend="eager")
    assert_close(compiled(*loss.inputs()), loss()(*loss.inputs()))


def test_dynamic_shapes_and_changed_settings():
    loss = FAMILY["regularized-focal"]
    criterion = loss()
    compiled = torch.compile(criterion, fullgraph=True, backend="eager", dynamic=True)
    for n, lambd in [(5, 1.0), (9, 1.0), (9, 3.0)]:
        criterion.lambd = lambd
        criterion.M = criterion.M + 1
        assert_close(compiled(*loss.inputs(n)), criterion(*loss.inputs(n)))


@torch.fx.wrap
def kept_whole(criterion, logits, labels):
    return criterion(logits, labels)


class WithLoss(torch.nn.Module):
    def __init__(self, criterion, wrap):
        super().__init__()
        self.criterion, self.wrap = criterion, wrap

    def forward(self, logits, labels):
        if self.wrap:
            return kept_whole(self.criterion, logits, labels)
        return self.criterion(logits, labels)


@all_losses
def test_symbolic_tracing_is_refused_with_advice_that_works(loss):
    with pytest.raises(TypeError, match=r"symbolic_trace cannot.*@torch\.fx\.wrap"):
        torch.fx.symbolic_trace(WithLoss(loss(), wrap=False))
    traced = torch.fx.symbolic_trace(WithLoss(loss(), wrap=True))
    assert_close(run(traced, *loss.inputs()), run(loss(), *loss.inputs()))


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_generated_code_keeps_the_hard_cases():
    criterion = FAMILY["focal-weighted"](reduction="none")
    compiled = torch.compile(criterion, fullgraph=True)
    logits = torch.tensor([[30, 0, 0, 0], [1e4, 0, 0, 0], [1, 2, -math.inf, 0], [math.nan] * 4])
    labels = torch.tensor([0, 1, 1, -100])
    assert_close(run(compiled, logits, labels), run(criterion, logits, labels), rtol=1e-4, atol=0)
    with pytest.raises(RuntimeError, match="out of bounds"):
        run(compiled, logits, torch.tensor([0, 1, -1, 2]))
