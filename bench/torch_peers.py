"""The benchmarks' workloads in torchvision and eager PyTorch, some in several forms."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from torch_heads import HEADS
from torchvision.ops import batched_nms, nms

# Not "slide": torchvision would need a bit for each pair of its boxes, 159 GB.
NMS_WORKLOADS = (
    *("detect-1", "detect-32", "eval-1", "eval-32"),
    *("stage2", "crowd", "batched", "proposals", "dense", "worst/chain"),
)
SECONDS_ON_A_CPU = ("dense", "worst/chain")
GATHER_SHAPES = {
    "gather-boxes": (32, 8400, 4),
    "gather-rows": (32, 8400, 256),
    "gather-rows-fused": (32, 8400, 256),
    "gather-masks": (8, 1000, 81, 28, 28),
}

Form = Callable[[], Any]

torch.set_grad_enabled(False)


def describe() -> str:
    return f"eager PyTorch {torch.__version__} with torchvision {torchvision.__version__}"


def load(folder: Path, name: str) -> torch.Tensor:
    return torch.tensor(np.load(folder / f"{name}.npy"))


def random_halves(*shape: int) -> torch.Tensor:
    return torch.rand(shape, dtype=torch.float16)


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
        rank = torch.arange(len(kept), device=kept.device) - torch.searchsorted(owner, owner)
        return len(kept[order][rank < limit])

    if images > 1:
        return [image_by_image, one_call]
    return [one_class if classes == 1 else image_by_image]


def probiou_form(folder: Path) -> Form:
    """Fast NMS over the matrix of all pairs' ProbIoU."""
    boxes, scores = load(folder, "boxes")[0], load(folder, "scores")[0, 0]
    threshold, iou, limit = np.load(folder / "options.npy").tolist()
    # ProbIoU is 1 - sqrt(1 - exp(-d)) for a Bhattacharyya distance d.
    nearest = -np.log(1 - (1 - iou) ** 2)

    def run() -> int:
        (box,) = (scores > threshold).nonzero(as_tuple=True)
        x, y, width, height, angle = boxes[box[scores[box].argsort(descending=True)]].unbind(-1)
        mean, excess = (width**2 + height**2) / 24, (width**2 - height**2) / 24
        tilt = excess * (2 * angle).cos()
        own = torch.stack([mean + tilt, mean - tilt, excess * (2 * angle).sin()])
        xx, yy, xy = own[:, :, None] + own[:, None]
        dx, dy, area = x[:, None] - x, y[:, None] - y, width * height / 6
        determinant = xx * yy - xy * xy
        apart = (xx * dy * dy + yy * dx * dx - 2 * xy * dx * dy) / (4 * determinant)
        distance = apart + (determinant / (area[:, None] * area)).log() / 2
        return len((~(distance <= nearest).triu_(1).any(0)).nonzero()[: int(limit)])

    return run


def masks_form() -> Form:
    """The time does not depend on the values, so they are random."""
    coefficients, prototypes = random_halves(100, 32), random_halves(32, 160 * 160)
    low, high = 80 * random_halves(2, 100, 1, 1), 80 + 80 * random_halves(2, 100, 1, 1)
    places = torch.arange(160)

    def run() -> torch.Tensor:
        inside = (places >= low) & (places < high)
        logits = (coefficients @ prototypes).view(100, 160, 160) * (inside[0] & inside[1].mT)
        return torch.nn.functional.interpolate(logits[None], (640, 640), mode="bilinear") > 0

    return run


def gather_forms(name: str, folder: Path) -> list[Form]:
    """Only the indices affect the time, so the data is random."""
    data = random_halves(*GATHER_SHAPES[name])
    axes = load(folder, "indices").long().unbind(-1)
    images = torch.arange(len(data))[:, None]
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


def detection_forms(name: str, folder: Path) -> list[Form]:
    """Each returns how many boxes it kept."""
    if name in HEADS:
        count = len(list(folder.glob("array*.npy")))
        return [HEADS[name](*(load(folder, f"array{i}") for i in range(count)))]
    if name == "obb":
        return [probiou_form(folder)]
    return nms_forms(folder) if name in NMS_WORKLOADS else []


def all_forms(name: str, folder: Path) -> list[Form]:
    if name in GATHER_SHAPES:
        return gather_forms(name, folder)
    if name == "masks-640":
        return [masks_form()]
    return divide_forms() if name == "divide" else detection_forms(name, folder)


def cpu_forms(name: str, folder: Path) -> list[Form]:
    return [] if name in SECONDS_ON_A_CPU else detection_forms(name, folder)


def gpu_forms(name: str, folder: Path) -> list[Form]:
    def finished(form: Form) -> Form:
        return lambda: (form(), torch.cuda.synchronize())[0]

    if not torch.cuda.is_available():
        return []
    with torch.device("cuda"):
        return [finished(form) for form in all_forms(name, folder)]
