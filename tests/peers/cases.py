"""Inputs for the comparison. Each image of a batch is one case."""

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

BATCHES = 20
IMAGES = 50

# Thresholds that FP32 rounds up, rounds down and holds exactly, and both ends of the range.
IOU_THRESHOLDS = (0.5, 0.3, 0.7, 0.25, 0.6, 0.0, 0.45, 0.1, 1.0, 0.75)

# Name, IoU threshold, score threshold.
REAL_SETS = (
    ("coco_yolox", 0.45, 0.25),
    ("coco_yolox", 0.65, 0.001),
    ("faces_640", 0.3, 0.5),
    ("faces_1280", 0.3, 0.5),
    ("proposals_mtcnn", 0.7, 0.25),
    ("stage2_mtcnn", 0.5, 0.05),
)


@dataclass
class Batch:
    name: str
    boxes: np.ndarray  # [B,N,4] corners
    stored_scores: np.ndarray  # [B,C,N], FP16 or FP32
    iou: float
    score: float
    limit: int
    rng: np.random.Generator  # For the further options of a check.
    real: bool = False

    @property
    def scores(self):
        return self.stored_scores.astype(np.float32)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def without_ties(self):
        """For peers that have no rule for ties: lowers equal scores by a few steps of FP32."""
        scores = self.scores
        for image in scores:
            flat = image.reshape(-1)
            order = np.argsort(-flat, kind="stable")[: np.count_nonzero(flat > self.score)]
            rank = np.arange(len(order), dtype=np.int32)
            bits = np.minimum.accumulate(flat[order].view(np.int32) + rank) - rank
            flat[order] = bits.view(np.float32)
        return replace(self, stored_scores=scores)

    def labelled(self):
        """Boxes, scores and class ids, with one class a box. Real images are filtered first."""
        if not self.real:
            ids = self.rng.integers(self.pick(2, 5, 80), size=self.boxes.shape[:2])
            yield self.boxes, self.scores[:, 0], ids
            return
        for boxes, scores in zip(self.boxes, self.scores, strict=True):
            box, label = np.nonzero(self.score < scores.T)
            yield boxes[None, box], scores[None, label, box], label[None]


@dataclass
class TiledPhoto:
    name: str
    detections: np.ndarray  # Rows of x1, y1, x2, y2 in the tile's frame, score, class and tile.
    origins: np.ndarray  # [B,2]
    real: bool = True

    def as_one_list(self):
        """Boxes in the photo's frame, scores and class ids."""
        rows = self.detections
        boxes = rows[:, :4] + np.tile(np.float32(self.origins[rows[:, 6].astype(int)]), 2)
        return boxes, rows[:, 4], rows[:, 5].astype(int)

    def as_flags(self):
        """A batch with an image for each tile."""
        counts = np.bincount(self.detections[:, 6].astype(int), minlength=len(self.origins))
        rows = np.zeros((len(counts), counts.max(), 7), np.float32)
        for tile, count in enumerate(counts):
            rows[tile, :count] = self.detections[self.detections[:, 6] == tile]
        return {
            "boxes": rows[..., :4],
            "scores": rows[..., 4],
            "classes": rows[..., 5],
            "valid_boxes": counts,
            "tiles": np.float32(np.hstack([self.origins, np.ones_like(self.origins)])),
        }


def centre_form(boxes):
    low, high = boxes[..., :2], boxes[..., 2:]
    return np.concatenate([(low + high) / 2, high - low], axis=-1)


def clustered(rng, count, _iou):
    objects = rng.uniform((60, 60, 10, 10), (200, 200, 80, 80), (IMAGES, count // 8 + 1, 4))
    boxes = objects[:, rng.integers(objects.shape[1], size=count)]
    centre = boxes[..., :2] + boxes[..., 2:] * rng.uniform(-0.2, 0.2, (IMAGES, count, 2))
    size = boxes[..., 2:] * rng.uniform(0.8, 1.2, (IMAGES, count, 2))
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def lattice(rng, count, _iou):
    """Small whole numbers, so that many IoUs are exactly a threshold."""
    low = rng.integers(0, 5, (IMAGES, count, 2))
    return np.concatenate([low, low + rng.integers(1, 11, (IMAGES, count, 2))], axis=-1)


def odd(rng, count, _iou):
    """Swapped corners, empty boxes and negative coordinates."""
    return rng.integers(-6, 5, (IMAGES, count, 4))


def boundary(rng, count, iou):
    """Pairs whose IoU is the threshold but for rounding."""
    boxes = np.zeros((IMAGES, count, 4))
    boxes[..., 1] = np.arange(count) // 2 * 50
    sizes = rng.uniform((10, 5), (500, 45), (IMAGES, count, 2))[:, np.arange(count) // 2]
    boxes[..., 2] = sizes[..., 0] * np.where(np.arange(count) % 2, iou, 1)
    boxes[..., 3] = boxes[..., 1] + sizes[..., 1]
    return boxes


def random_batches(seed, kinds):
    for number, kind in zip(range(BATCHES), cycle(kinds)):
        rng = np.random.default_rng([seed, number])
        iou = IOU_THRESHOLDS[number // 2]
        shape = (IMAGES, rng.choice((1, 2, 4)), rng.choice((2, 17, 40, 70, 130)))
        if rng.random() < 0.5:
            scores = rng.integers(0, 9, shape) / 8
        else:
            steps = np.tile(np.arange(shape[1] * shape[2]) + 0.37, (IMAGES, 1))
            scores = rng.permuted(steps, axis=1).reshape(shape) / steps.shape[1]
        yield Batch(
            f"{kind.__name__} {number}",
            kind(rng, shape[2], iou).astype(np.float32),
            scores.astype(np.float32),
            iou,
            score=float(rng.choice((0, 0.25, 0.5, 0.1))),
            limit=int(rng.choice((3, 20, 200, 200))),
            rng=rng,
        )


class Cases:
    def __init__(self, seed, data):
        self.seed = seed
        self.data = data

    def real(self):
        for number, (name, iou, score) in enumerate(REAL_SETS if self.data else ()):
            boxes, scores = (np.load(self.data / name / f"{x}.npy") for x in ("boxes", "scores"))
            rng = np.random.default_rng([self.seed, number])
            yield Batch(name, boxes, scores, iou, score, 2000, rng, real=True)

    def tiled_photos(self):
        if self.data:
            names = ("detections", "origins")
            yield TiledPhoto("tiles", *(np.load(self.data / "tiles" / f"{x}.npy") for x in names))

    def batches(self, *kinds):
        """Random batches of these kinds of boxes, or of all; then the real sets."""
        yield from random_batches(self.seed, kinds or (clustered, lattice, odd, boundary))
        yield from self.real()

    def gathers(self, negative):
        """Data, indices and batch_dims for GatherND, over ranks 1 to 6."""
        rng = np.random.default_rng(self.seed)
        for number in range(24):
            shape = rng.integers(2, 6, number % 6 + 1)
            batch_dims = int(rng.integers(min(len(shape), 4)))
            sizes = shape[batch_dims : rng.integers(batch_dims, len(shape)) + 1]
            tuples = (*shape[:batch_dims], *rng.integers(1, 5, rng.integers(1, 3)), len(sizes))
            data = rng.uniform(-99, 99, shape).astype((np.float32, np.int32)[number // 6 % 2])
            yield data, rng.integers(-sizes if negative else 0, sizes, tuples), batch_dims
