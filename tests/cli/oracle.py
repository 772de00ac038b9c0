"""Greedy NMS in NumPy, and helpers to read results."""

import numpy as np


def overlap(a, b):
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0)
    shared = sides.prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


def greedy(boxes, scores, iou, score=-np.inf):
    """The (class, box) pairs that boxes [N,4] and scores [C,N] keep, best first."""
    boxes, scores = boxes.astype(np.float32), scores.astype(np.float32)
    pairs = [(int(c), int(n)) for c, n in np.argwhere(scores > np.float32(score))]
    result = []
    for c, n in sorted(pairs, key=lambda pair: -scores[pair]):
        if not any(overlap(boxes[m], boxes[n]) > np.float32(iou) for k, m in result if k == c):
            result.append((c, n))
    return result


def kept(result, image=0):
    return result["indices"][image, : result["count"][image]].tolist()


def kept_pairs(result, image=0):
    classes = result["classes"][image, : result["count"][image]].tolist()
    return list(zip(classes, kept(result, image), strict=True))


def rows(result, image=0):
    """Box, score and class of each detection."""
    columns = [result[name][image] for name in ("boxes", "scores", "classes")]
    return np.column_stack(columns)[: result["count"][image]]
