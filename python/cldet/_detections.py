"""What NMS returns for an image."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldet import _core


@dataclasses.dataclass(eq=False, repr=False)
class Detections:
    """The K detections of one image, best first unless `order` says otherwise. `len` gives K."""

    boxes: NDArray[np.float32]
    """(K, 4), or (K, 5) if rotated."""

    scores: NDArray[np.float32]
    classes: NDArray[np.int64]

    indices: NDArray[np.int64]
    """The number of each detection's box in the input."""

    keypoints: NDArray[np.float32] | None = None
    """(K, P, 2 or 3): x, y and any visibility."""

    masks: NDArray[Any] | None = None
    """(K, height, width) bool, or bytes of eight pixels if packed."""

    owners: NDArray[np.int64] | None = None
    """With `find_owners`, (N,) or (C, N): for each candidate the number of the kept box that stands
    for it, and -1 elsewhere."""

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return "Detections(\n" + ",\n".join(fields) + ")"


def split(result: _core.Result) -> tuple[list[Detections], list[Any]]:
    """Return each image's detections, and what selects them from an array of the result."""
    counts = result.take("count")
    selections: list[Any] = [slice(None)] * len(counts)
    if len(counts) > 1:
        by_image = np.argsort(result.take("images"), kind="stable")
        selections = list(np.split(by_image, np.cumsum(counts)[:-1]))
    boxes, scores, keypoints = result.take("boxes"), result.take("scores"), result.take("keypoints")
    classes = result.take("classes").astype(np.int64)
    indices = result.take("indices").astype(np.int64)
    owners = result.take("owners")
    images = [
        Detections(
            boxes[rows],
            scores[rows],
            classes[rows],
            indices[rows],
            keypoints=None if keypoints is None else keypoints[rows],
            owners=None if owners is None else owners[image].astype(np.int64),
        )
        for image, rows in enumerate(selections)
    ]
    return images, selections
