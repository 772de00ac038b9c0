"""Detectors' raw outputs in eager PyTorch: filter first, decode what passes, then torchvision."""

from collections.abc import Callable

import torch
from torch import Tensor
from torchvision.ops import batched_nms, nms

IOU, LIMIT, STRIDES = 0.45, 300, (8, 16, 32)

# Each head takes its workload's arrays in cldet_bench's order, and gives a form that returns how
# many boxes it kept. None undoes the letterbox.
Form = Callable[[], int]


def corners(center: Tensor, size: Tensor) -> Tensor:
    half = size / 2
    return torch.cat([center - half, center + half], -1)


def suppress(boxes: Tensor, scores: Tensor, labels: Tensor) -> Tensor:
    return batched_nms(boxes, scores, labels, IOU)[:LIMIT]


def cells_of(side: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """For each box, its cell as (column, row) and its stride."""
    axes = [torch.arange(side // stride, device=device).float() for stride in STRIDES]
    cells = [torch.cartesian_prod(axis, axis).flip(-1) for axis in axes]
    strides = [torch.full_like(own[:, :1], s) for own, s in zip(cells, STRIDES, strict=True)]
    return torch.cat(cells), torch.cat(strides)


def yolov5(head: Tensor) -> Form:
    images, _, channels = head.shape

    def run() -> int:
        image, box = (head[..., 4] > 0.25).nonzero(as_tuple=True)
        rows = head[image, box].float()
        best, label = rows[:, 5:].max(-1)
        scores = best * rows[:, 4]
        (passed,) = (scores > 0.25).nonzero(as_tuple=True)
        rows, image = rows[passed], image[passed]
        groups = image * channels + label[passed]
        kept = batched_nms(corners(rows[:, :2], rows[:, 2:4]), scores[passed], groups, IOU)
        if images == 1:
            return len(kept[:LIMIT])
        return int(image[kept].bincount().clamp(max=LIMIT).sum())

    return run


def yolov8(head: Tensor) -> Form:
    def run() -> int:
        (box,) = (head[0, 4:].amax(0) > 0.25).nonzero(as_tuple=True)
        rows = head[0, :, box].T.float()
        return len(suppress(corners(rows[:, :2], rows[:, 2:4]), *rows[:, 4:].max(-1)))

    return run


def yolox(_letterbox: Tensor, head: Tensor) -> Form:
    cells, strides = cells_of(416, head.device)

    def run() -> int:
        best, label = head[0, :, 5:].max(-1)
        scores = best.float() * head[0, :, 4]
        (box,) = (scores > 0.25).nonzero(as_tuple=True)
        rows = head[0, box, :4].float()
        boxes = corners(rows[:, :2] + cells[box], rows[:, 2:].exp()) * strides[box]
        return len(suppress(boxes, scores[box], label[box]))

    return run


def yolov8_levels(_letterbox: Tensor, *levels: Tensor) -> Form:
    scale, zero = 0.20655473, 11
    threshold = int(torch.tensor(0.25).logit().div(scale).floor()) + zero
    cells, strides = cells_of(256, levels[0].device)
    points = cells + 0.5
    bins = torch.arange(16, device=cells.device).float()

    def run() -> int:
        best, label = torch.cat([level.flatten(0, 2) for level in levels[3:]]).max(-1)
        (box,) = (best > threshold).nonzero(as_tuple=True)
        stored = torch.cat([level.flatten(0, 2) for level in levels[:3]])[box]
        reach = (stored.view(-1, 4, 16) * scale).softmax(-1) @ bins
        point = points[box]
        boxes = torch.cat([point - reach[:, :2], point + reach[:, 2:]], -1) * strides[box]
        return len(suppress(boxes, ((best[box].float() - zero) * scale).sigmoid(), label[box]))

    return run


def yunet(_letterbox: Tensor, *levels: Tensor) -> Form:
    cells, strides = cells_of(640, levels[0].device)

    def run() -> int:
        offsets, face, objectness, marks = (
            torch.cat(levels[i : i + 3], 1)[0] for i in (0, 3, 6, 9)
        )
        scores = face[:, 0].float() * objectness[:, 0]
        (box,) = (scores > 0.5).nonzero(as_tuple=True)
        rows = offsets[box].float()
        boxes = corners(rows[:, :2] + cells[box], rows[:, 2:].exp()) * strides[box]
        box = box[nms(boxes, scores[box], IOU)[:LIMIT]]
        return len((marks[box].view(-1, 5, 2) + cells[box, None]) * strides[box, None])

    return run


HEADS: dict[str, Callable[..., Form]] = {
    "head-v5": yolov5,
    "head-v5-32": yolov5,
    "head-lvis": yolov8,
    "head-yolox": yolox,
    "head-levels": yolov8_levels,
    "head-yunet": yunet,
}
