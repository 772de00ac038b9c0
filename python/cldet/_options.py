"""The keywords of each function, for type checkers and editors. The manual explains them."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict

Peer: TypeAlias = Literal[
    "onnx",
    "torchvision",
    "detectron2",
    "tensorflow",
    "tensorflow_combined",
    "openvino",
    "openvino_multiclass",
    "tensorrt",
    "opencv",
    "glow",
    "mxnet",
    "ultralytics",
    "sahi",
    "mediapipe",
]
ModelName: TypeAlias = Literal[
    "yolov8",
    "yolov5",
    "yolov7",
    "yolov8-pose",
    "yolov8-seg",
    "yolov8-obb",
    "yolov8-levels",
    "yolox",
    "nanodet",
    "yunet",
    "scrfd",
    "detr",
    "rt-detr",
]
BoxFormat: TypeAlias = Literal["corner", "center", "corner_size", "rotated"]
Fit: TypeAlias = Literal["centered", "top_left", "stretched"]

Quantization: TypeAlias = tuple[float, int]
"""A scale and a zero point: value = (stored - zero point) * scale."""


class SuppressionOptions(TypedDict, total=False):
    like: Peer | None
    iou_threshold: float
    score_threshold: float | None
    max_total: int | None
    max_per_class: int | None
    max_candidates: int | None
    max_candidates_per_class: int | None
    background_class: int | None
    best_class_only: bool
    class_mode: Literal["compare", "offset", "agnostic"]
    plus_one: bool
    eta: float
    method: Literal[
        "greedy", "none", "soft_linear", "soft_gaussian", "matrix_linear", "matrix_gaussian", "fast"
    ]
    soft_sigma: float
    matrix_sigma: float
    decayed_threshold: float | None
    logits: bool
    order: Literal["by_score", "by_class"]
    output_format: BoxFormat | None
    rules: Peer
    threshold_objectness: bool
    angles: Literal["radians", "degrees", "degrees_ccw"] | None
    overlap: Literal["iou", "ios", "diou", "probiou"]
    diou_exponent: float
    find_owners: bool
    merge: Literal["none", "enclose", "weighted"]
    merged_score: Literal["owner", "area_weighted"]


class NmsOptions(SuppressionOptions, total=False):
    box_format: BoxFormat
    box_quantization: Quantization
    score_quantization: Quantization
    anchor_format: BoxFormat
    variances: Sequence[float]
    max_log_scale: float


class Model(TypedDict, total=False):
    input_size: int | Sequence[int]
    strides: Sequence[int]
    boxes_per_cell: int
    anchor_sizes: Sequence[Sequence[float]]
    cell_offset: float
    pixel_offset: float
    box_coding: Literal["center", "corner", "offsets", "distances", "anchors"]
    bins: int
    normalized: bool
    rotated: bool
    score_coding: Literal["probabilities", "logits", "softmax"]
    has_objectness: bool
    ignores_sole_class: bool
    limits_pairs_to_boxes: bool
    keypoint_count: int
    keypoint_values: int
    keypoint_coding: Literal["decoded", "offsets", "doubled_offsets"]
    extra_channels: int
    boxes_last: bool
    channels_last: bool


class DetectOptions(SuppressionOptions, Model, total=False):
    allowed_classes: Iterable[int] | None


class MaskOptions(TypedDict, total=False):
    threshold: float
    scale_x: float
    scale_y: float
    size: Sequence[int] | None
    packed: bool


class GatherOptions(TypedDict, total=False):
    merge_batch_axes: bool
    negative_index: Literal["wrap", "zero"]


class DivideOptions(TypedDict, total=False):
    guard: Literal["max", "add"]
    eps_policy: Literal["clamp", "exact"]
    form: Literal["plain", "sqrt", "power"]
    exponent: float
    saturate: bool
