"""Inputs, and a greedy NMS in NumPy to check results against."""

import numpy as np

THREE = [[0, 0, 10, 10], [1, 0, 11, 10], [30, 30, 40, 40]]


def crowd(count, seed=1):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 12 * count**0.5, (count, 2))
    boxes = np.hstack([corners, corners + rng.uniform(20, 40, (count, 2))])
    return boxes.astype(np.float32), rng.random(count, np.float32)


def soft_nms(count, **keywords):
    """Work whose time on the host grows with the square of `count`."""
    import cldet  # A forked worker must be the first to load it.

    (found,) = cldet.multiclass_nms(*crowd(count), method="soft_linear", **keywords)
    return found


def greedy(boxes, scores, threshold, classes=None):
    order = np.argsort(-scores, kind="stable")
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    kept = []
    while len(order):
        best, order = order[0], order[1:]
        kept.append(int(best))
        high = np.minimum(boxes[best, 2:], boxes[order, 2:])
        shared = np.maximum(high - np.maximum(boxes[best, :2], boxes[order, :2]), 0).prod(axis=1)
        drops = (shared / (areas[best] + areas[order] - shared)).astype(float) > threshold
        order = order[~(drops if classes is None else drops & (classes[order] == classes[best]))]
    return kept


def yolov8_head(*objects, channels=84, boxes=200):
    """Each object is cx, cy, width, height, class, score."""
    head = np.zeros((1, channels, boxes), np.float32)
    head[0, :4] = np.random.default_rng(1).uniform(20, 600, (4, boxes))
    for number, (*box, label, score) in enumerate(objects):
        head[0, :4, number], head[0, 4 + label, number] = box, score
    return head
