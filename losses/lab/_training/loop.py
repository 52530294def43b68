"""One small, seeded training loop for tables and images."""

import copy
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from losses import _checks
from losses._checks import ArrayLike
from losses.lab._data.splits import Part
from losses.lab._data.table import CLIP
from losses.lab._training.outputs import Criterion, outputs_for

Model = nn.Module | Callable[[int, int], nn.Module]

_GENERATOR_LOCK = threading.RLock()  # torch's default generator is shared by all threads
_SMALL_TABLE = 5_000_000  # numbers; up to here, a step is too little work to send to an accelerator
_NOT_PREPROCESSED = (
    "x looks like raw data, but the model was trained on preprocessed inputs, so its answers would "
    "be wrong. Pass the x of a part from the same data.split(), such as test.x. To grade new raw "
    "rows or images, call result = lab.compare(...) and then result.predict(rows). If x is "
    "preprocessed, and this large on purpose, call model(x) itself."
)


def pick_device() -> torch.device:
    """Return CUDA if there is one, else Apple's MPS, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def device_for(train: Part, device: str | torch.device | None) -> torch.device:
    """Return the device that was asked for, else the CPU for a small table, else the fastest."""
    if device is not None:
        try:
            return torch.device(device)
        except RuntimeError as error:
            raise ValueError(
                f"device must be a torch device, such as 'cpu', 'cuda' or 'mps'; got {device!r}"
            ) from error
    small = len(train.x.shape) == 2 and math.prod(train.x.shape) <= _SMALL_TABLE
    return torch.device("cpu") if small else pick_device()


def fit(
    criterion: Criterion,
    train: Part,
    *,
    val: Part | None = None,
    model: Model | None = None,
    hidden: int = 64,
    epochs: int = 25,
    lr: float = 0.01,
    weight_decay: float = 0.0,
    optimizer: str = "adam",
    batch_size: int = 256,
    oversample: ArrayLike | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
    progress: bool = True,
) -> nn.Module:
    """Train a model with a loss, in shuffled batches, with a cosine decay of the learning rate.

    On one machine the same seed gives the same model (on a GPU, as far as its kernels are
    deterministic). Torch's global random state is left as it was. Images are trained in mixed
    precision on CUDA.

    Args:
        criterion: Any loss that is called as ``criterion(logits, target)`` and gives one number.
            CORN, in any form, gets a model with one output fewer than there are grades.
        train: The training part of a split, or a :class:`Part` of your own. Its ``y`` may hold
            soft targets.
        val: If given, return the weights of the epoch with the least loss on this part.
        model: A module, which is copied, or a function ``(n_inputs, n_outputs)`` that builds one.
            The default has two hidden ReLU layers.
        hidden: The width of the default model; 0 makes it linear.
        epochs: Passes over ``train``.
        lr: The learning rate at the start.
        weight_decay: Adds this times half the sum of the squared weights to the loss, which keeps a
            model with many inputs from over-fitting. Biases are left out.
        optimizer: ``"adam"``, or ``"sgd"`` with momentum 0.9.
        batch_size: The most rows in a step.
        oversample: One weight a grade. Each epoch then draws its rows with replacement, in
            proportion to the weight of their grade (for a soft target, the mean weight).
        seed: Sets the first weights, the order of the rows, and any randomness in the model.
        device: The default is the CPU for a table of up to 5 million numbers. Otherwise it is
            CUDA, MPS or the CPU, whichever is found first.
        progress: Show a progress bar on stderr.

    Returns:
        The trained model, in evaluation mode, on ``device``.

    Raises:
        FloatingPointError: The loss became infinite or NaN.

    Example:
        >>> from losses import lab
        >>> train, val, test = lab.load_diamonds().split(train_size=500)
        >>> model = lab.fit(torch.nn.CrossEntropyLoss(), train, epochs=2, progress=False)
        >>> lab.predict(model, test.x[:3]).shape
        torch.Size([3, 5])
    """
    _check_part(train, "train")
    if val is not None:
        _check_part(val, "val")
    _check_settings(epochs, batch_size, lr, optimizer)
    _checks.number(weight_decay, "weight_decay")
    check_model(model)
    device = device_for(train, device)
    _check_available(device)
    n_outputs = outputs_for(criterion, train.n_classes).count(train.n_classes)
    if isinstance(criterion, nn.Module):
        criterion = copy.deepcopy(criterion).to(device)
    x = train.x.to(device) if isinstance(train.x, Tensor) and train.x.ndim == 2 else train.x
    y = train.y.to(device)
    n_batches = math.ceil(len(y) / batch_size)
    weights = None if oversample is None else _checks.prior(oversample, "oversample").cpu()
    if weights is not None:
        _checks.same_classes(len(weights), "oversample", train.n_classes, "train")

    with _seeded(seed, device):
        network = _build(model, x.shape, n_outputs, hidden).to(device)
        stepper = _optimizer(optimizer, network, lr, weight_decay, device)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(stepper, epochs)
        scaler = torch.GradScaler("cuda", enabled=_mixed(x, device))
        order = torch.Generator().manual_seed(seed)
        best, best_loss = None, math.inf
        with tqdm(total=epochs * n_batches, disable=not progress, leave=False, unit="step") as bar:
            for epoch in range(epochs):
                network.train()
                # Batches of equal size: a last batch of one row would break batch normalisation.
                for rows in _draw(train.y, weights, order).tensor_split(n_batches):
                    loss = criterion(_forward(network, x, rows, device), y[rows])
                    if loss.numel() != 1:
                        raise ValueError("criterion must give one number: use reduction='mean'")
                    stepper.zero_grad()
                    scaler.scale(loss).backward()
                    scaler.step(stepper)
                    scaler.update()
                    bar.update()
                schedule.step()
                if not loss.isfinite():
                    raise FloatingPointError(
                        f"the loss became {loss.item()} in epoch {epoch + 1}: try a learning rate "
                        f"below {lr}, and check the inputs for NaN"
                    )
                if val is not None:
                    val_loss = _loss_on(val, network, criterion, weights, device)
                    if val_loss < best_loss:
                        best_loss = val_loss
                        best = {name: value.clone() for name, value in network.state_dict().items()}
    if best is not None:
        network.load_state_dict(best)
    network.zero_grad()
    largest = train.x.abs().max().item() if isinstance(train.x, Tensor) else 1
    # By this, predict() notices raw inputs. A part that the caller built may itself be raw.
    vars(network)["_largest_input"] = math.inf if train.rows is None else max(largest, CLIP)
    return network.eval()


def predict(model: nn.Module, x: Any) -> Tensor:
    """Run a model in evaluation mode, in batches, on the device that holds it.

    Args:
        model: A trained model.
        x: The ``x`` of a part, or a tensor or array like it. Raw rows are refused: for those,
            use :meth:`Comparison.predict`.

    Returns:
        The logits, as float32 on the CPU. ``.softmax(1)`` turns them into probabilities.
    """
    largest = getattr(model, "_largest_input", None)
    raw = hasattr(x, "columns") and largest not in (None, math.inf)
    if hasattr(x, "__array__") and not isinstance(x, Tensor):
        try:
            x = torch.tensor(_checks.as_array(x).astype("float32"))
        except (TypeError, ValueError) as error:  # text or dates
            raise ValueError(_NOT_PREPROCESSED) from error
    if largest and isinstance(x, Tensor) and len(x):
        size = x.float().abs()
        # One row of a backbone's features may pass the training rows' largest by a little.
        raw |= bool((size.mean(0) > largest * (1 + 1 / len(x))).any())
    if raw:
        raise ValueError(_NOT_PREPROCESSED)
    return logits_of(model, x)


@torch.no_grad()
def logits_of(model: nn.Module, x: Any) -> Tensor:
    """Do the work of :func:`predict`, for inputs that are known to be preprocessed."""
    device = next(model.parameters(), torch.empty(0)).device
    batch_size = min(max(2**22 // math.prod(x.shape[1:]), 1), 8192 if len(x.shape) == 2 else 256)
    was_training = model.training
    model.eval()
    try:
        batches = torch.arange(x.shape[0]).split(batch_size)
        return torch.cat([_forward(model, x, rows, device).cpu() for rows in batches])
    finally:
        model.train(was_training)


def check_model(model: Any) -> None:
    """Refuse a ``model`` argument that is not a network and cannot build one."""
    if model is not None and not callable(model):
        raise TypeError(
            "model must be a torch module, or a function (n_inputs, n_outputs) that builds one, "
            f"such as torch.nn.Linear; got {model!r:.80}. To try a scikit-learn classifier, pass "
            "it to lab.compare in candidates=."
        )


def _check_available(device: torch.device) -> None:
    try:
        torch.zeros(1, device=device)
    except (AssertionError, ImportError, RuntimeError) as error:  # each backend has its own way
        raise ValueError(
            f"device={str(device)!r} cannot be used on this machine. Leave device= out, or pass "
            f"'cpu'. Torch says: {error!s:.200}"
        ) from error


def _check_part(part: Part, name: str) -> None:
    if not isinstance(part, Part):
        raise TypeError(
            f"{name} must be a part of a split, as in train, val, test = data.split(), or "
            f"lab.Part(x, y, n_classes); got {type(part).__name__}"
        )
    if not part.x.shape[0] == len(part.y) > 0:
        raise ValueError(
            f"{name} needs one label a row, and at least one row; got {part.x.shape[0]} rows and "
            f"{len(part.y)} labels"
        )


def _check_settings(epochs: int, batch_size: int, lr: float, optimizer: str) -> None:
    for name, value in (("epochs", epochs), ("batch_size", batch_size), ("lr", lr)):
        if not value > 0:
            raise ValueError(f"{name} must be positive, got {value}")
    if optimizer not in ("adam", "sgd"):
        raise ValueError(f"optimizer must be 'adam' or 'sgd', got {optimizer!r}")


def _build(model: Model | None, shape: tuple[int, ...], outputs: int, hidden: int) -> nn.Module:
    if isinstance(model, nn.Module):
        return copy.deepcopy(model)
    if model is not None:
        return model(shape[1], outputs)
    if len(shape) != 2:
        raise ValueError(
            f"the default model takes rows of features, got inputs shaped {tuple(shape)}: "
            "pass model="
        )
    if hidden == 0:
        return nn.Linear(shape[1], outputs)
    return nn.Sequential(
        nn.Linear(shape[1], hidden),
        nn.ReLU(),
        nn.Linear(hidden, hidden),
        nn.ReLU(),
        nn.Linear(hidden, outputs),
    )


def _optimizer(
    name: str, network: nn.Module, lr: float, weight_decay: float, device: torch.device
) -> torch.optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    parameters: Any = trained
    if weight_decay:
        parameters = [
            {"params": [each for each in trained if each.ndim > 1], "weight_decay": weight_decay},
            {"params": [each for each in trained if each.ndim <= 1]},
        ]
    if name == "sgd":
        return torch.optim.SGD(parameters, lr, momentum=0.9)
    return torch.optim.Adam(parameters, lr, fused=device.type in ("cpu", "cuda"))


def _draw(y: Tensor, weights: Tensor | None, generator: torch.Generator) -> Tensor:
    """The rows of one epoch."""
    if weights is None:
        return torch.randperm(len(y), generator=generator)
    of_rows = y.cpu().to(weights) @ weights if y.is_floating_point() else weights[y.cpu()]
    return torch.multinomial(of_rows, len(y), replacement=True, generator=generator)


def _loss_on(
    part: Part,
    network: nn.Module,
    criterion: Criterion,
    weights: Tensor | None,
    device: torch.device,
) -> float:
    """The loss on held-out rows, oversampled like the training rows but the same each time."""
    rows = _draw(part.y, weights, torch.Generator().manual_seed(0))
    return criterion(logits_of(network, part.x)[rows].to(device), part.y[rows].to(device)).item()


def _mixed(x: Any, device: torch.device) -> bool:
    return device.type == "cuda" and len(x.shape) > 2


def _forward(network: nn.Module, x: Any, rows: Tensor, device: torch.device) -> Tensor:
    batch = x[rows].to(device)
    if not _mixed(x, device):
        return network(batch).float()
    with torch.autocast("cuda", torch.float16):
        return network(batch).float()


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed the generators that a model draws from, and put back their states afterwards."""
    devices = [] if device.type == "cpu" else [device]
    with (
        _GENERATOR_LOCK,
        torch.random.fork_rng(devices, device_type=device.type if devices else "cuda"),
        torch.enable_grad(),
    ):
        torch.default_generator.manual_seed(seed)
        if devices:
            state = torch.Generator(device).manual_seed(seed).get_state()
            torch.get_device_module(device).set_rng_state(state, device)
        yield
