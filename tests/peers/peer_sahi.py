import numpy as np
import sahi
from command import UnorderedPair, table
from sahi.postprocess.backends import set_postprocess_backend
from sahi.postprocess.combine import GreedyNMMPostprocess, NMSPostprocess
from sahi.prediction import ObjectPrediction

TITLE = f"SAHI {sahi.__version__}, NumPy back end"

set_postprocess_backend("numpy")


def run_peer(postprocess, boxes, scores, ids):
    found = postprocess(
        [
            ObjectPrediction(box, category_id=label, score=score)
            for box, score, label in zip(boxes.tolist(), scores.tolist(), ids.tolist(), strict=True)
        ]
    )
    rows = [(one.category.id, one.score.value, *one.bbox.to_xyxy()) for one in found]
    return table(np.reshape(rows, (-1, 6)))


def as_the_peer_ranks(boxes, *others):
    """SAHI takes no negative coordinate, and breaks ties by coordinates: x1 first."""
    boxes = np.maximum(boxes, 0)
    order = np.lexsort(np.moveaxis(boxes, 2, 0)[::-1])
    images = np.arange(len(boxes))[:, None]
    return (array[images, order] for array in (boxes, *others))


def compare(cldet, cases, kind, merge):
    for batch in cases.batches():
        sides = np.diff(np.maximum(batch.boxes, 0).reshape(-1, 2, 2), axis=1)
        if merge != "none" and batch.iou == 0 and (sides <= 0).any():
            continue  # It then matches empty boxes, and divides 0 by 0 when it tests them again.
        overlap, agnostic = batch.pick("ios", "ios", "iou"), batch.pick(False, False, True)
        postprocess = kind(batch.iou, overlap.upper(), class_agnostic=agnostic)
        for labelled in batch.labelled():
            boxes, scores, ids = as_the_peer_ranks(*labelled)
            ours = cldet(
                "batched-nms",
                like="sahi",
                boxes=boxes,
                scores=scores,
                classes=ids,
                iou=batch.iou,
                overlap=overlap,
                merge=merge,
                mode="agnostic" if agnostic else None,
            )
            # Across classes, a merged box takes the class of any member that ties with it.
            first = 1 if agnostic and merge != "none" else 0
            for image in range(len(boxes)):
                theirs = run_peer(postprocess, boxes[image], scores[image], ids[image])
                found = ours.table(image, "classes", "scores", "boxes")
                yield UnorderedPair(batch, found[:, first:], theirs[:, first:])


def greedy_nmm(cldet, cases):
    yield from compare(cldet, cases, GreedyNMMPostprocess, None)


def nms(cldet, cases):
    yield from compare(cldet, cases, NMSPostprocess, "none")


def tiled_photo(cldet, cases):
    """Each tile's detections in its own frame, with the preset's own threshold."""
    for photo in cases.tiled_photos():
        ours = cldet("batched-nms", like="sahi", **photo.as_flags())
        postprocess = GreedyNMMPostprocess(0.5, "IOS", class_agnostic=False)
        theirs = run_peer(postprocess, *photo.as_one_list())
        yield UnorderedPair(photo, ours.table(0, "classes", "scores", "boxes"), theirs)


CHECKS = (greedy_nmm, nms, tiled_photo)
