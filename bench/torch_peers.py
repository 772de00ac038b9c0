"""The benchmarks' workloads in torchvision and eager PyTorch, each in the faster of its forms."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from torchvision.ops import batched_nms, nms

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# Not "slide": torchvision would need a bit for each pair of its boxes, 159 GB.
NMS_WORKLOADS = (
    *("detect-1", "detect-32", "eval-1", "eval-32"),
    *("stage2", "crowd", "batched", "proposals", "dense"),
)
GATHER_SHAPES = {
    "gather-boxes": (32, 8400, 4),
    "gather-rows": (32, 8400, 256),
    "gather-rows-fused": (32, 8400, 256),
    "gather-masks": (8, 1000, 81, 28, 28),
}

Form = Callable[[], Any]


def describe() -> str:
    device = torch.cuda.get_device_name() if DEVICE.type == "cuda" else "the CPU"
    return f"torchvision {torchvision.__version__} and PyTorch {torch.__version__} on {device}"


def load(folder: Path, name: str) -> torch.Tensor:
    return torch.from_numpy(np.load(folder / f"{name}.npy")).to(DEVICE)


def random_halves(*shape: int) -> torch.Tensor:
    return torch.rand(shape, dtype=torch.float16, device=DEVICE)


def nms_forms(folder: Path) -> list[Form]:
    """Each form filters FP32 scores, runs NMS, and returns how many boxes it kept."""
    boxes, scores = load(folder, "boxes").float(), load(folder, "scores").float()
    threshold, iou, limit = np.load(folder / "options.npy").tolist()
    limit = int(min(limit, scores.numel()))
    if (folder / "classes.npy").exists():
        ids = load(folder, "classes").long()
        return [lambda: len(batched_nms(boxes[0], scores[0], ids[0], iou)[:limit])]
    images, classes, _ = scores.shape

    def one_class() -> int:
        if threshold < 0:
            return len(nms(boxes[0], scores[0, 0], iou)[:limit])
        (box,) = (scores[0, 0] > threshold).nonzero(as_tuple=True)
        return len(box[nms(boxes[0, box], scores[0, 0, box], iou)[:limit]])

    def image_by_image() -> int:
        total = 0
        for own_boxes, own_scores in zip(boxes, scores, strict=True):
            label, box = (own_scores > threshold).nonzero(as_tuple=True)
            total += len(batched_nms(own_boxes[box], own_scores[label, box], label, iou)[:limit])
        return total

    def one_call() -> int:
        image, label, box = (scores > threshold).nonzero(as_tuple=True)
        groups = image * classes + label
        kept = batched_nms(boxes[image, box], scores[image, label, box], groups, iou)
        owner, order = image[kept].sort(stable=True)
        rank = torch.arange(len(kept), device=DEVICE) - torch.searchsorted(owner, owner)
        return len(kept[order][rank < limit])

    if images > 1:
        return [image_by_image, one_call]
    return [one_class if classes == 1 else image_by_image]


def gather_forms(name: str, folder: Path) -> list[Form]:
    """Only the indices affect the time, so the data is random."""
    data = random_halves(*GATHER_SHAPES[name])
    axes = load(folder, "indices").long().unbind(-1)
    images = torch.arange(len(data), device=DEVICE)[:, None]
    forms: list[Form] = [lambda: data[(images, *axes)]]
    if len(axes) == 1:
        forms.append(lambda: data.gather(1, axes[0][..., None].expand(-1, -1, data.shape[2])))
    if name != "gather-rows-fused":
        return forms
    addend = random_halves(*axes[0].shape, data.shape[2])

    def fused(gather: Form) -> Form:
        return lambda: gather().mul_(0.5).add_(addend).relu_()

    return [fused(form) for form in forms]


def divide_forms() -> list[Form]:
    x, y = random_halves(2**28), random_halves(2**28)
    return [lambda: x / y.clamp_min(2**-14)]


def median_microseconds(form: Form, seconds: float) -> float:
    def once() -> float:
        start = time.perf_counter()
        form()
        if DEVICE.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    once()
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < 3 or time.perf_counter() < end:
        samples.append(once())
    return statistics.median(samples) * 1e6


def measure(name: str, folder: Path, seconds: float) -> tuple[float | None, int | None]:
    """Return the best time and the number of boxes kept; None for what does not apply."""
    if name in NMS_WORKLOADS and folder.exists():
        forms = nms_forms(folder)
    elif name in GATHER_SHAPES and folder.exists():
        forms = gather_forms(name, folder)
    elif name == "divide":
        forms = divide_forms()
    else:
        return None, None
    with torch.inference_mode():
        best, fastest = min((median_microseconds(f, seconds), i) for i, f in enumerate(forms))
        return best, forms[fastest]() if name in NMS_WORKLOADS else None
