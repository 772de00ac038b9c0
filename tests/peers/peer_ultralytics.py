import numpy as np
import torch
import torchvision  # noqa: F401  Ultralytics uses its NMS if it is loaded, as in a predictor.
import ultralytics
from cases import centre_form, clustered
from command import Pair, table
from ultralytics.utils.nms import non_max_suppression
from ultralytics.utils.ops import process_mask

TITLE = f"Ultralytics {ultralytics.__version__}, CPU"

MOST_CANDIDATES = 30000


def spread_classes(batch):
    """Random classes move to ids up to 79, whose offsets round the coordinates most."""
    if batch.real or batch.pick(False, True):
        return batch.scores
    images, classes, boxes = batch.scores.shape
    scores = np.zeros((images, 80, boxes), np.float32)
    scores[:, batch.rng.choice(80, classes, replace=False)] = batch.scores
    return scores


def compare(cldet, batch, scores, angles=None, *, multi_label=False, agnostic=False, classes=None):
    parts = [centre_form(batch.boxes).swapaxes(1, 2), scores]
    head = np.concatenate(parts if angles is None else [*parts, angles[:, None]], axis=1)
    ours = cldet(
        "detect",
        like="ultralytics",
        layout="yolov8" if angles is None else "yolov8-obb",
        head=head,
        iou=batch.iou,
        score=batch.score,
        max_total=batch.limit,
        multi_label=multi_label,
        mode="agnostic" if agnostic else None,
        allowed_classes=classes and ",".join(map(str, classes)),
    )
    detections, indices = non_max_suppression(
        torch.from_numpy(head),
        batch.score,
        batch.iou,
        classes=classes,
        agnostic=agnostic,
        multi_label=multi_label,
        max_det=batch.limit,
        nc=scores.shape[1],
        max_time_img=3600,
        rotated=angles is not None,
        return_idxs=True,
    )
    for image, (rows, kept) in enumerate(zip(detections, indices, strict=True)):
        theirs = table(kept.reshape(-1), rows[:, 5], rows[:, 4], rows[:, :4], rows[:, 6:])
        yield Pair(batch, ours.table(image, "indices", "classes", "scores", "boxes"), theirs)


def upright(cldet, cases):
    for batch in cases.batches():
        scores = spread_classes(batch)
        yield from compare(
            cldet, batch, scores, agnostic=not batch.real and batch.pick(False, True)
        )


def multi_label_and_classes(cldet, cases):
    for batch in cases.batches():
        # It chooses among too many candidates by an unstable sort.
        if (batch.scores > batch.score).sum(axis=(1, 2)).max() > MOST_CANDIDATES:
            batch = batch.without_ties()
        every_other = list(range(0, batch.scores.shape[1], 2))
        multi_label, classes = batch.pick((True, None), (True, every_other), (False, every_other))
        agnostic = batch.pick(False, False, True)
        yield from compare(
            cldet, batch, batch.scores, multi_label=multi_label, agnostic=agnostic, classes=classes
        )


def oriented(cldet, cases):
    """No set has angles, so real boxes get seeded ones. The peer's sort is unstable."""
    for tied in cases.batches(clustered):
        batch = tied.without_ties()
        angles = np.float32(batch.rng.uniform(-0.25, 0.75, batch.boxes.shape[:2]) * np.pi)
        agnostic = not batch.real and batch.pick(False, False, True)
        yield from compare(cldet, batch, spread_classes(batch), angles, agnostic=agnostic)


def masks(cldet, cases):
    """Whole numbers keep every sum exact, so no pixel may differ."""
    if not cldet.has("masks"):
        return
    rng = np.random.default_rng(cases.seed)
    for upsample in (True, False) * 6:
        height, width = rng.integers(1, 6, 2) * 32
        prototypes = np.float32(rng.integers(-9, 10, (32, height // 4, width // 4)))
        coefficients = np.float32(rng.integers(-9, 10, (20, 32)))
        corners = np.sort(rng.uniform(-0.1, 1.1, (20, 2, 2)) * (width, height), axis=1)
        boxes = np.float32(corners.reshape(20, 4))
        ours = cldet(
            "masks",
            prototypes=prototypes,
            coefficients=coefficients,
            indices=np.arange(20),
            boxes=boxes,
            size=f"{width},{height}" if upsample else None,
        )
        tensors = map(torch.from_numpy, (prototypes, coefficients, boxes))
        theirs = process_mask(*tensors, (int(height), int(width)), upsample)
        yield Pair(None, ours.masks[0], theirs.numpy())


CHECKS = (upright, multi_label_and_classes, oriented, masks)
