"""From a detector's raw outputs to its detections."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cldet import _core
from cldet._arrays import (
    STORED,
    Array,
    as_array,
    as_floats,
    on_host,
    refuse_early,
    warn,
    with_batch_axis,
)
from cldet._detections import Detections, split
from cldet._masks import MaskMaker
from cldet._running import DeviceChoice, run
from cldet._side_inputs import converted_sides, side_inputs

if TYPE_CHECKING:
    from typing import Literal

    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from cldet._options import DetectOptions, Fit, MaskOptions, Model, ModelName, Quantization

_PARTS = ("head", "boxes", "scores", "objectness", "keypoints", "prototypes")


def _size(name: str, size: Any) -> tuple[int, int]:
    try:
        width, height = (operator.index(side) for side in size)
    except (TypeError, ValueError):
        raise TypeError(f"{name}: expected a width and a height in pixels, got {size!r}") from None
    if not (0 < width < 2**31 and 0 < height < 2**31):
        raise ValueError(f"{name}: expected a positive width and height, got {size!r}")
    return width, height


def letterbox(
    photo_size: Sequence[int], input_size: Sequence[int], fit: Fit = "centered"
) -> NDArray[np.float32]:
    """Describe how a photo was brought to the network's input, for the argument `letterbox`.

    Sizes are width and height. `fit` is "centered" as in Ultralytics, "top_left" or "stretched".
    Returns scale x and y, padding x and y, and the photo's width and height.

    >>> letterbox((1280, 720), (640, 640)).tolist()
    [0.5, 0.5, 0.0, 140.0, 1280.0, 720.0]
    """
    sizes = _size("photo_size", photo_size), _size("input_size", input_size)
    return np.array(_core.letterbox(*sizes, str(fit)), np.float32)


def _fit_of(model: dict[str, Any]) -> Any:
    return _core.fit_of(model["model"]) if model["model"] else "centered"


def _letterboxes(photo_size: Any, model: dict[str, Any]) -> NDArray[np.float32]:
    input_size, fit = [int(side) for side in model["input_size"]], _fit_of(model)
    if np.ndim(photo_size) == 2:
        return np.array([letterbox(size, input_size, fit) for size in photo_size]).reshape(-1, 6)
    return letterbox(photo_size, input_size, fit)


def _levels(name: str, value: Any) -> list[Array]:
    """A list holds levels if its entries are arrays, or nest as deeply as one with a batch axis."""
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if not is_list or (isinstance(value[0], list | tuple) and as_array(name, value[0]).ndim < 3):
        value = [value]
    levels = [as_array(name, level) for level in value]
    one_image = 3 if name == "prototypes" else 2
    return [with_batch_axis(level) if level.ndim == one_image else level for level in levels]


def _parts(outputs: Any) -> dict[str, list[Array]]:
    if not isinstance(outputs, Mapping):
        levels = _levels("outputs", outputs)
        if [level.ndim for level in levels] == [3, 4]:
            return {"head": levels[:1], "prototypes": levels[1:]}
        return {"head": levels}
    if unknown := [name for name in outputs if name not in _PARTS]:
        raise ValueError(f"outputs: expected keys among {', '.join(_PARTS)}, got {unknown[0]!r}")
    return {name: _levels(name, value) for name, value in outputs.items() if value is not None}


def _quantizations(given: Any, parts: dict[str, list[Array]]) -> dict[str, list[Quantization]]:
    """A pair for every array."""
    if not isinstance(given, Mapping):
        given = dict.fromkeys(parts.keys() - {"prototypes"}, given)
    pairs: dict[str, list[Quantization]] = {name: [(1.0, 0)] * len(parts[name]) for name in parts}
    for name, value in given.items():
        if name not in parts:
            raise ValueError(f"quantization: expected keys among {', '.join(parts)}, got {name!r}")
        table = on_host(as_floats("quantization", value, (np.dtype(float),)))
        if table.shape not in ((2,), (len(parts[name]), 2)):
            raise ValueError(
                f"quantization: expected (scale, zero point) for {name}, or a list of "
                f"{len(parts[name])} such pairs, got {value!r}"
            )
        pairs[name] = np.broadcast_to(table, (len(parts[name]), 2)).tolist()
    return pairs


def _settings(model: Any, options: dict[str, Any]) -> dict[str, Any]:
    if isinstance(model, str):
        options["model"] = model
    elif isinstance(model, Mapping):
        options = {**model, **options}
    else:
        raise TypeError(f"model: expected a name such as 'yolov8', or a dict, got {model!r}")
    options.setdefault("order", "by_score")
    if options.get("like") is None:
        options = {"iou_threshold": 0.45, "score_threshold": 0.25, **options}
    if isinstance(size := options.get("input_size"), int):
        options["input_size"] = (size, size)
    # To the library, an empty list allows every class.
    if np.iterable(allowed := options.get("allowed_classes")) and not isinstance(allowed, str):
        options["allowed_classes"] = list(allowed)
        if not options["allowed_classes"]:
            options["max_total"] = 0
    return options


def _doubt_default_size(head: Array, model: dict[str, Any], in_photo: bool, masks: bool) -> None:
    """Decoded boxes fit any input size, so a wrong one would scale them in silence."""
    if model["strides"] or model["model"] == "rt-detr":
        return
    cancels = in_photo and model["normalized"] and _fit_of(model) == "stretched"
    if not masks and (cancels or not (in_photo or model["normalized"])):
        return
    width, height = (int(side) for side in model["input_size"])
    cells = sum((width // stride) * (height // stride) for stride in (8, 16, 32))
    if not {cells, 3 * cells} & set(head.shape[1:]):
        warn(
            f"input_size: not given, so taken as {(width, height)}, which a head of shape "
            f"{head.shape} does not confirm"
        )


def detect(
    outputs: Any,
    model: ModelName | Model,
    *,
    photo_size: Sequence[int] | Sequence[Sequence[int]] | None = None,
    letterbox: ArrayLike | None = None,
    quantization: Quantization | Mapping[str, Any] | None = None,
    masks: Literal["input", "photo"] | None = None,
    mask_options: MaskOptions | None = None,
    valid_boxes: ArrayLike | None = None,
    class_thresholds: ArrayLike | None = None,
    image_sizes: ArrayLike | None = None,
    tiles: ArrayLike | None = None,
    device: DeviceChoice = None,
    **options: Unpack[DetectOptions],
) -> list[Detections]:
    """Decode a detector's raw outputs, run NMS, and return each image's detections.

    `outputs` is one array, or a mapping from "boxes", "scores", "objectness" and "keypoints" to
    lists of levels, finest first. A segmentation model's are "head" and "prototypes".

    `model` is "yolov5", "yolov7", "yolov8", "yolov8-pose", "yolov8-seg", "yolov8-obb",
    "yolov8-levels", "yolox", "nanodet", "yunet", "scrfd", "detr" or "rt-detr"; or a dict that
    describes another. Keywords such as `input_size=(width, height)` change the description.

    Results are in the photo's pixels given `photo_size=(width, height)`, which assumes the model's
    usual fit, or a `letterbox`; else in those of the network's input. Unless `like` is given,
    `iou_threshold` is 0.45 and `score_threshold` 0.25. The manual lists all options.

    >>> head = np.zeros((1, 84, 8400), np.float32)
    >>> head[0, :4, 7], head[0, 4 + 16, 7] = (320, 320, 100, 50), 0.9
    >>> (found,) = detect(head, "yolov8", photo_size=(1280, 720))
    >>> found.boxes.tolist(), found.classes.tolist()
    ([[540.0, 310.0, 740.0, 410.0]], [16])
    """
    settings = _settings(model, dict(options))
    parts = _parts(outputs)
    pairs = {} if quantization is None else _quantizations(quantization, parts)
    prototypes = parts.pop("prototypes", None)
    if pairs:
        settings["quantization"] = [pair for name in parts for pair in pairs[name]]
    settled = _core.settled("detect", settings)
    if photo_size is not None:
        if letterbox is not None:
            raise ValueError("photo_size: expected it or letterbox, got both")
        letterbox = _letterboxes(photo_size, settled)

    inputs = [(name, level) for name, levels in parts.items() for level in levels]
    sides = side_inputs(
        inputs[0][1].shape[0] if inputs and inputs[0][1].ndim else 1,
        valid_boxes=valid_boxes,
        class_thresholds=class_thresholds,
        image_sizes=image_sizes,
        letterbox=letterbox,
        tiles=tiles,
    )
    refuse_early("detect", inputs + sides, settings)
    inputs = [(name, as_floats(name, level, STORED)) for name, level in inputs]
    sides = converted_sides(sides)
    maker = None
    if prototypes is not None:
        maker = MaskMaker(
            inputs, prototypes, pairs, dict(sides), settled, masks, mask_options or {}
        )
    elif masks is not None or mask_options is not None:
        raise ValueError("masks: expected 'prototypes' among the outputs, got none")

    result = run("detect", inputs + sides, settings, device)
    if settings.get("input_size") is None:
        _doubt_default_size(inputs[0][1], settled, photo_size is not None, maker is not None)
    images, selections = split(result)
    if maker is not None:
        network_boxes = result.take("network_boxes")
        for image, (found, rows) in enumerate(zip(images, selections, strict=True)):
            found.masks = maker.masks(image, found.indices, network_boxes[rows])
    return images
