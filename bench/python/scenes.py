"""The inputs: real detector output from the folder CLDET_DATA, or scenes of the same shapes."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DATA = os.environ.get("CLDET_DATA")
EXAMPLES = Path(__file__).parents[2] / "tools/examples/data"

Floats = NDArray[np.float32]


def clusters(count: int, per_object: int, extent: float) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(1)
    objects = count // per_object
    owner = rng.integers(objects, size=count)
    sides = rng.uniform(12, 60, (objects, 1))[owner]
    centres = rng.uniform(80, extent, (objects, 2))[owner] + sides * rng.normal(0, 0.1, (count, 2))
    boxes = np.hstack([centres - sides / 2, centres + sides / 2])
    return boxes.astype(np.float32), rng.random(count, np.float32)


def proposals(count: int) -> tuple[Floats, Floats]:
    """The best of 12,000, in their stored order."""
    if DATA:
        boxes = np.load(f"{DATA}/proposals_mtcnn/boxes.npy")[0]
        scores = np.load(f"{DATA}/proposals_mtcnn/scores.npy")[0, 0]
    else:
        boxes, scores = clusters(12000, 10, 720)
    best = np.sort(np.argsort(-scores, kind="stable")[:count])
    return boxes[best], scores[best]


def yolov8_head() -> Floats:
    """The example input holds the 1,000 best boxes of the same photo."""
    folder = Path(DATA) / "coco_yolox" if DATA else EXAMPLES
    boxes, scores = np.load(folder / "boxes.npy")[0], np.load(folder / "scores.npy")[0]
    head = np.zeros((1, 84, 8400), np.float32)
    centres, sides = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    head[0, :, : len(boxes)] = np.vstack([centres.T, sides.T, scores])
    return head


def tiled_photos(count: int) -> tuple[Floats, Floats]:
    """The detections of a photo's overlapping tiles, with copies of the photo side by side."""
    if DATA:
        rows, origins = (
            np.load(f"{DATA}/tiles/detections.npy"),
            np.load(f"{DATA}/tiles/origins.npy"),
        )
        boxes, scores = rows[:, :4] + np.tile(origins[rows[:, 6].astype(int)], 2), rows[:, 4]
    else:
        boxes, scores = clusters(862, 2, 1100)
    copy, box = np.divmod(np.arange(count), len(boxes))
    shifts = np.stack([copy % 11 * 2100, copy // 11 * 1200] * 2, axis=1)
    return (boxes[box] + shifts).astype(np.float32), scores[box]
