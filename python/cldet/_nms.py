"""NMS on boxes and scores."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from cldet import _core
from cldet._arrays import (
    F32,
    FLOATS,
    I32,
    I64,
    STORED,
    Array,
    as_array,
    as_coordinates,
    as_floats,
    as_integers,
    is_torch,
    refuse_early,
    with_batch_axis,
)
from cldet._detections import Detections, split
from cldet._in_place import InPlace
from cldet._running import DeviceChoice, run
from cldet._side_inputs import converted_sides, side_inputs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from cldet._options import NmsOptions

_BITS_OF_ONE = 0x3F800000
_OF_ONE_TYPE = ("scores", "objectness")


def _same_order(scores: Array) -> Array:
    """Scores that rank as these do. Rounding to float32 could tie them, so wider ones get ranks."""
    if scores.dtype in FLOATS:
        return scores
    if isinstance(scores, InPlace) or scores.dtype.kind not in "iuf":
        return as_floats("scores", scores)
    distinct, ranks = np.unique(scores, return_inverse=True)
    ranked = (ranks + _BITS_OF_ONE).astype(I32).view(F32)
    if len(distinct) and np.isnan(distinct[-1]):
        ranked[np.isnan(scores)] = np.nan
    return ranked


def _class_ids(name: str, ids: Array, renumber: bool = False) -> Array:
    if isinstance(ids, InPlace) and ids.dtype in FLOATS:
        return ids
    ids = as_integers(name, ids)
    if isinstance(ids, InPlace) or ids.dtype == I32:
        return ids
    narrow = ids.astype(I32)
    if not (wrong := narrow != ids).any():
        return narrow
    if not renumber:
        raise ValueError(f"{name}: expected ids that fit 32 bits, got {ids[wrong][0]}")
    return np.unique(ids, return_inverse=True)[1].astype(I32).reshape(ids.shape)


def _or_no_boxes(boxes: Array, values: int) -> Array:
    """An empty list cannot show that its rows would be boxes."""
    return np.empty((0, values), F32) if boxes.shape == (0,) else boxes


def _keep(boxes: Any, scores: Any, idxs: Any, iou_threshold: float, device: DeviceChoice) -> Any:
    corners, scores = _or_no_boxes(as_array("boxes", boxes), 4), as_array("scores", scores)
    if corners.shape[1:] != (4,):
        hint = "; for a batch, use multiclass_nms" if corners.ndim == 3 else ""
        raise ValueError(f"boxes: expected shape (N, 4), got {corners.shape}{hint}")
    for name, array in (("scores", scores), ("idxs", idxs)):
        if array is not None and array.shape != corners.shape[:1]:
            raise ValueError(
                f"{name}: expected shape {corners.shape[:1]}, one for each box, got {array.shape}"
            )
    if iou_threshold is None:
        raise TypeError("iou_threshold: expected a number, got None")

    options = {"like": "torchvision", "iou_threshold": iou_threshold}
    corners = with_batch_axis(corners)
    refuse_early("nms", [("boxes", corners), ("scores", with_batch_axis(scores))], options)
    inputs = [
        ("boxes", as_coordinates("boxes", corners, FLOATS, True)),
        ("scores", with_batch_axis(_same_order(scores))),
    ]
    if idxs is not None:
        inputs.append(("classes", with_batch_axis(_class_ids("idxs", idxs, renumber=True))))
    keep = run("nms", inputs, options, device).take("indices").astype(I64)
    if type(boxes) is not np.ndarray and is_torch(boxes):
        return sys.modules["torch"].from_numpy(keep)
    return keep


def nms(
    boxes: ArrayLike, scores: ArrayLike, iou_threshold: float, *, device: DeviceChoice = None
) -> Any:
    """Drop each box whose IoU with a better, kept box is above `iou_threshold`, like torchvision.

    `boxes` is (N, 4): x1, y1, x2, y2. `scores` is (N,). Returns the int64 indices of the kept
    boxes, best first: as a NumPy array, or as a tensor if `boxes` is PyTorch's.

    >>> nms([[0, 0, 10, 10], [1, 0, 11, 10], [30, 30, 40, 40]], [0.7, 0.9, 0.8], 0.5).tolist()
    [1, 2]
    """
    return _keep(boxes, scores, None, iou_threshold, device)


def batched_nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    idxs: ArrayLike,
    iou_threshold: float,
    *,
    device: DeviceChoice = None,
) -> Any:
    """Like `nms`, but only boxes with the same category in `idxs`, (N,), suppress each other.

    >>> boxes = [[0, 0, 10, 10], [1, 0, 11, 10], [0, 1, 10, 11]]
    >>> batched_nms(boxes, [0.9, 0.8, 0.7], [3, 3, 5], 0.5).tolist()
    [0, 2]
    """
    return _keep(boxes, scores, as_array("idxs", idxs), iou_threshold, device)


def _check_scores(shape: tuple[int, ...], batch: tuple[int, ...], count: int, ids: bool) -> None:
    lead = "".join(f"{size}, " for size in batch)
    has_class_axis = len(shape) == len(batch) + 2 and shape[: len(batch)] == batch and not ids
    if shape == (*batch, count) or (has_class_axis and shape[-1] == count):
        return
    forms = (
        f"{(*batch, count)} beside classes" if ids else f"({lead}C, {count}) or {(*batch, count)}"
    )
    is_swapped = has_class_axis and shape[-2] == count
    hint = "; pass scores.swapaxes(-1, -2), which copies nothing" if is_swapped else ""
    raise ValueError(f"scores: expected shape {forms} for {count} boxes, got {shape}{hint}")


def _convert(arrays: dict[str, Array], has_corners: bool) -> None:
    for name, array in arrays.items():
        if name == "boxes":
            arrays[name] = as_coordinates(name, array, STORED, has_corners)
        elif name == "classes":
            arrays[name] = _class_ids(name, array)
        else:
            arrays[name] = as_floats(name, array, STORED if name in _OF_ONE_TYPE else FLOATS)
    if "objectness" in arrays and {arrays[name].dtype for name in _OF_ONE_TYPE} == set(FLOATS):
        arrays.update({name: as_floats(name, arrays[name], (F32,)) for name in _OF_ONE_TYPE})


def multiclass_nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    objectness: ArrayLike | None = None,
    keypoints: ArrayLike | None = None,
    anchors: ArrayLike | None = None,
    valid_boxes: ArrayLike | None = None,
    class_thresholds: ArrayLike | None = None,
    image_sizes: ArrayLike | None = None,
    letterbox: ArrayLike | None = None,
    tiles: ArrayLike | None = None,
    device: DeviceChoice = None,
    **options: Unpack[NmsOptions],
) -> list[Detections]:
    """Run NMS on B images with N boxes and C classes each, and return each image's detections.

    `boxes` is (B, N, 4), or (B, N, C, 4) for a box per class. `scores` is (B, C, N), or (B, N),
    perhaps beside `classes`, (B, N). For one image with (N, 4) boxes, leave B out everywhere.

    The usual options are `iou_threshold` (0.5), `score_threshold` and `max_total` (none of either).
    `like` takes the rules and defaults of another library. The manual lists all the rest.

    >>> boxes = [[0, 0, 10, 10], [1, 0, 11, 10], [30, 30, 40, 40]]
    >>> scores = [[0.9, 0.8, 0.1], [0.1, 0.6, 0.2]]
    >>> (found,) = multiclass_nms(boxes, scores, iou_threshold=0.45, score_threshold=0.25)
    >>> found.indices.tolist(), found.classes.tolist()
    ([0, 1], [0, 1])
    """
    settings: dict[str, Any] = {"order": "by_score", **options}
    box_format = settings.get("box_format") or "corner"
    if "like" in settings or box_format != "corner":
        box_format = _core.settled("nms", settings)["box_format"]
    values = 5 if box_format == "rotated" else 4
    box_array = _or_no_boxes(as_array("boxes", boxes), values)
    if not 2 <= box_array.ndim <= 4 or box_array.shape[-1] != values:
        hint = "; rotated ones need box_format='rotated'" if box_array.shape[-1:] == (5,) else ""
        raise ValueError(
            f"boxes: expected shape (N, {values}), (B, N, {values}) or (B, N, C, {values}), "
            f"got {box_array.shape}{hint}"
        )
    batch = box_array.shape[:1] if box_array.ndim > 2 else ()
    per_box = box_array.shape[: len(batch) + 1]
    arrays = {"boxes": box_array, "scores": as_array("scores", scores)}
    _check_scores(arrays["scores"].shape, batch, per_box[-1], classes is not None)
    for name, value in (("classes", classes), ("objectness", objectness)):
        if value is not None:
            array = arrays[name] = as_array(name, value)
            if array.shape != per_box:
                raise ValueError(f"{name}: expected shape {per_box}, one a box, got {array.shape}")
    if keypoints is not None:
        points = arrays["keypoints"] = as_array("keypoints", keypoints)
        if points.shape[:-2] != per_box or points.shape[-1] not in (2, 3):
            lead = ", ".join(str(size) for size in per_box)
            raise ValueError(f"keypoints: expected shape ({lead}, P, 2 or 3), got {points.shape}")

    if not batch:
        arrays = {name: with_batch_axis(array) for name, array in arrays.items()}
    if anchors is not None:
        arrays["anchors"] = as_array("anchors", anchors)
    sides = side_inputs(
        batch[0] if batch else 1,
        valid_boxes=valid_boxes,
        class_thresholds=class_thresholds,
        image_sizes=image_sizes,
        letterbox=letterbox,
        tiles=tiles,
    )
    refuse_early("nms", [*arrays.items(), *sides], settings)
    _convert(arrays, box_format == "corner" and anchors is None)
    return split(run("nms", [*arrays.items(), *converted_sides(sides)], settings, device))[0]


def merge(
    boxes: ArrayLike,
    scores: ArrayLike,
    classes: ArrayLike | None = None,
    *,
    keypoints: ArrayLike | None = None,
    valid_boxes: ArrayLike | None = None,
    tiles: ArrayLike | None = None,
    device: DeviceChoice = None,
    **options: Unpack[NmsOptions],
) -> Detections:
    """Merge the overlapping detections of one image, such as those of its tiles.

    `boxes` is (N, 4), and `scores` and `classes` are (N,). Boxes that are still in their tiles'
    frames are (T, N, 4), with `tiles` (T, 4): origin x and y, scale x and y.

    `like` is "sahi" unless given: a box grows to enclose those of its class that it overlaps by
    half of the smaller one. The options are those of `multiclass_nms`.

    >>> found = merge([[80, 0, 120, 40], [100, 0, 130, 40], [0, 0, 9, 9]], [0.9, 0.8, 0.7])
    >>> found.boxes.tolist()
    [[80.0, 0.0, 130.0, 40.0], [0.0, 0.0, 9.0, 9.0]]
    """
    box_array: Any = as_array("boxes", boxes)
    if box_array.ndim > 2 and tiles is None and box_array.shape[0] != 1:
        raise ValueError(
            f"boxes: expected shape (N, 4) for one image, or tiles with them, got {box_array.shape}"
        )
    settings: dict[str, Any] = {"like": "sahi", **options}
    return multiclass_nms(
        box_array,
        scores,
        classes=classes,
        keypoints=keypoints,
        valid_boxes=valid_boxes,
        tiles=tiles,
        device=device,
        **settings,
    )[0]
