import mxnet
import numpy as np
from cases import centre_form
from command import Pair

TITLE = f"MXNet {mxnet.__version__}, CPU"


def box_nms(cldet, cases):
    for batch in cases.batches():
        for corners, scores, ids in batch.labelled():
            form = batch.pick("corner", "center")
            boxes = corners if form == "corner" else centre_form(corners)
            # MXNet leaves a row unconverted if its first coordinate is negative.
            out_form = batch.pick("corner", "center") if corners.min() >= 0 else form
            id_index, score_index, start = batch.pick((0, 1, 2), (5, 4, 0), (-1, 0, 1))
            records = batch.rng.normal(size=(*ids.shape, batch.pick(6, 21, 117))).astype(np.float32)
            records[..., start : start + 4] = boxes
            records[..., score_index] = scores
            if id_index >= 0:
                records[..., id_index] = ids - 1
            background = batch.pick(-1, 0) if id_index >= 0 else -1
            top_k, agnostic = batch.pick(None, batch.limit), batch.pick(False, False, True)
            columns = {"id_index": id_index, "score_index": score_index, "coord_start": start}

            ours = cldet(
                "packed-nms",
                like="mxnet",
                records=records,
                iou=batch.iou,
                score=batch.score,
                max_candidates=top_k,
                background=background,
                mode="agnostic" if agnostic else "compare",
                box_format=form,
                output_format=out_form,
                **columns,
            )
            theirs = mxnet.nd.contrib.box_nms(
                mxnet.nd.array(records),
                overlap_thresh=batch.iou,
                valid_thresh=batch.score,
                topk=top_k or -1,
                background_id=background,
                force_suppress=agnostic,
                in_format=form,
                out_format=out_form,
                **columns,
            ).asnumpy()
            for image in range(len(records)):
                yield Pair(batch, ours.records[image], theirs[image])


CHECKS = (box_nms,)
