"""supervision has no preset: it is a few options.

It has no rule for ties, and works out overlaps in FP64, so pairs at the boundary are left out.
"""

from dataclasses import replace

import numpy as np
import supervision
from cases import clustered, lattice
from command import UnorderedPair, table

TITLE = f"supervision {supervision.__version__}"


def images_of(cases):
    """Batches with distinct scores, and the choices for each."""
    for batch in cases.batches(clustered, lattice):
        overlap, agnostic = batch.pick("iou", "ios"), batch.pick(False, False, True)
        if not batch.real:
            # All boxes count here, so those that score at or below the threshold must differ too.
            batch = replace(batch, stored_scores=batch.scores / 2 + 0.25, score=0)
        for labelled in batch.without_ties().labelled():
            yield batch, labelled, overlap, agnostic


def compare(cldet, cases, method, threshold_of, tolerance=0, **flags):
    for batch, (boxes, scores, ids), overlap, agnostic in images_of(cases):
        ours = cldet(
            "batched-nms",
            boxes=boxes,
            scores=scores,
            classes=ids,
            iou=threshold_of(batch.iou),
            overlap=overlap,
            mode="agnostic" if agnostic else "compare",
            **flags,
        )
        for image in range(len(boxes)):
            given = supervision.Detections(
                boxes[image], confidence=scores[image], class_id=ids[image]
            )
            found = method(given, batch.iou, agnostic, overlap.upper())
            yield UnorderedPair(
                batch,
                ours.table(image, "classes", "boxes", "scores"),
                table(found.class_id, found.xyxy, found.confidence),
                tolerance=tolerance,
            )


def with_nms(cldet, cases):
    """Like torchvision, it compares with a threshold that is still a double."""
    yield from compare(cldet, cases, supervision.Detections.with_nms, float, like="torchvision")


def with_nmm(cldet, cases):
    """It merges at the threshold too, which is above the FP32 number before it."""
    yield from compare(
        cldet,
        cases,
        supervision.Detections.with_nmm,
        lambda iou: float(np.nextafter(np.float32(iou), np.float32(0))),
        tolerance=1e-5,
        merge="enclose",
        merged_score="area-weighted",
    )


CHECKS = (with_nms, with_nmm)
