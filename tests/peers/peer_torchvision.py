import torch
import torchvision
from command import Pair, table

TITLE = f"torchvision {torchvision.__version__}, CPU"


def nms(cldet, cases):
    for batch in cases.batches():
        boxes, scores = batch.boxes, batch.scores.max(axis=1)
        # torchvision has no score threshold, so its users filter first.
        score = batch.score if batch.real else None
        ours = cldet(
            "nms", like="torchvision", boxes=boxes, scores=scores, iou=batch.iou, score=score
        )
        for image in range(len(boxes)):
            values = torch.from_numpy(scores[image])
            rows = torch.nonzero(values > (score or -1))[:, 0]
            kept = torchvision.ops.nms(
                torch.from_numpy(boxes[image])[rows], values[rows], batch.iou
            )
            yield Pair(batch, ours.table(image, "indices"), table(rows[kept].numpy()))


def batched_nms(cldet, cases):
    for batch in cases.batches():
        # Past 1,000 boxes torchvision loops over classes, and merges them by an unstable sort.
        for boxes, scores, ids in (batch.without_ties() if batch.real else batch).labelled():
            ours = cldet(
                "batched-nms",
                like="torchvision",
                boxes=boxes,
                scores=scores,
                classes=ids,
                iou=batch.iou,
            )
            for image in range(len(boxes)):
                tensors = (torch.from_numpy(array[image]) for array in (boxes, scores, ids))
                kept = torchvision.ops.batched_nms(*tensors, batch.iou)
                yield Pair(batch, ours.table(image, "indices"), table(kept.numpy()))


CHECKS = (nms, batched_nms)
