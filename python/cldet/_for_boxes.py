"""Masks for boxes that no `Detector` chose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cldet import _core
from cldet._arrays import as_array, size_of
from cldet._compiling import between_graphs
from cldet._detections import Detections, detections_of
from cldet._places import place_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from cldet._options import Fit, ModelName


@between_graphs
def masks(
    prototypes: ArrayLike,
    coefficients: ArrayLike,
    boxes: ArrayLike,
    *,
    input_size: int | Sequence[int] | None = None,
    photo_size: Sequence[int] | None = None,
    model: ModelName = "yolov8-seg",
    fit: Fit | None = None,
    threshold: float = 0.5,
    packed: bool = False,
    prototype_quantization: Sequence[float] | None = None,
    coefficient_quantization: Sequence[float] | None = None,
    threads: int = 0,
) -> Detections:
    """Return `Detections` with masks for boxes that were chosen elsewhere, as by a tracker.

    `prototypes` is (P, H, W) or (1, P, H, W), `coefficients` (K, P), and `boxes` (K, 4): corners in
    the photo, or without `photo_size` in the input. That is four times the prototypes' size unless
    given. `model` brings its authors' fit and resizing. Scores are 1, and classes 0.

    >>> found = masks(np.ones((1, 4, 4)), [[1.0]], [[2, 4, 7, 6]], photo_size=(32, 32))
    >>> [(x, y, crop.shape) for x, y, crop in found.mask_crops], found.masks.shape
    ([(2, 4, (2, 5))], (1, 32, 32))
    """
    planes, rows = as_array("prototypes", prototypes), as_array("coefficients", coefficients)
    corners = as_array("boxes", boxes)
    if corners.shape == rows.shape == (0,) and planes.ndim > 2:
        corners, rows = np.empty((0, 4)), np.empty((0, planes.shape[-3]))
    if isinstance(input_size, int | np.integer):
        input_size = input_size, input_size
    sizes = [
        None if size is None else size_of(name, size)
        for name, size in (("input_size", input_size), ("photo_size", photo_size))
    ]
    options = {
        "threshold": threshold,
        "packed": packed,
        "prototype_quantization": prototype_quantization,
        "coefficient_quantization": coefficient_quantization,
        "threads": threads,
    }
    place = place_of([planes, rows, corners])
    inputs = [("prototypes", planes), ("coefficients", rows), ("boxes", corners)]
    made, floats = _core.masks_for_boxes(inputs, (*sizes, model, fit), options, place)
    numbers = np.arange(len(floats), dtype=np.int64)
    fields = floats, np.ones(len(floats), np.float32), 0 * numbers, numbers, None, made, None
    return detections_of(fields, place, packed)
