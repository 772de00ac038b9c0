"""Instance masks for `detect`. They are made on the host, so they need no CLBlast."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldet import _core
from cldet._arrays import STORED, Array, as_floats, on_host, warn


class MaskMaker:
    def __init__(
        self,
        inputs: list[tuple[str, Array]],
        prototypes: list[Array],
        quantizations: Mapping[str, list[Any]],
        sides: dict[str, Array],
        model: dict[str, Any],
        frame: str | None,
        options: Mapping[str, Any],
    ) -> None:
        if frame not in (None, "input", "photo"):
            raise ValueError(f"masks: expected 'input' or 'photo', got {frame!r}")
        if frame == "photo" and "letterbox" not in sides:
            raise ValueError("masks: expected photo_size or letterbox with 'photo', got neither")
        if "tiles" in sides:
            raise ValueError("tiles: expected none with prototypes, which cover one tile each")
        if stray := [name for name in options if name.endswith("_quantization")]:
            raise TypeError(f"{stray[0]}: expected it in the argument quantization")
        heads = [array for name, array in inputs if name == "head"]
        count = int(model["extra_channels"])
        if [head.ndim for head in heads] != [3] or count == 0 or model["rotated"]:
            raise ValueError(
                "prototypes: expected beside them one head with upright boxes and mask "
                "coefficients: the model 'yolov8-seg', or another with extra_channels"
            )
        head = on_host(heads[0])
        self.coefficients = (head.swapaxes(1, 2) if model["boxes_last"] else head)[..., -count:]

        given = self.prototypes = on_host(as_floats("prototypes", prototypes[0], STORED))
        if given.ndim == 4 and model["channels_last"]:
            self.prototypes = given.transpose(0, 3, 1, 2)
        if (
            len(prototypes) > 1
            or given.ndim != 4
            or self.prototypes.shape[:2] != (len(head), count)
        ):
            form = f"H, W, {count}" if model["channels_last"] else f"{count}, H, W"
            hint = "; does it need channels_last?" if count in given.shape else ""
            raise ValueError(
                f"prototypes: expected one array of shape ({len(head)}, {form}), "
                f"got {given.shape}{hint}"
            )

        in_photo = frame != "input" and "letterbox" in sides
        self.letterbox = on_host(sides["letterbox"]) if in_photo else None
        self.given_options = options
        self.options = {
            "scale_x": self.prototypes.shape[3] / max(model["input_size"][0], 1),
            "scale_y": self.prototypes.shape[2] / max(model["input_size"][1], 1),
            "size": model["input_size"],
        }
        if quantizations:
            self.options["prototype_quantization"] = quantizations["prototypes"][0]
            self.options["coefficient_quantization"] = quantizations["head"][0]
        is_scaled = list(self.options.get("prototype_quantization", (1, 0))) != [1, 0]
        if given.dtype.itemsize == 1 and not is_scaled:
            warn("quantization: none for the 8-bit 'prototypes', so their values count as stored")

    def masks(self, image: int, indices: NDArray[Any], boxes: NDArray[Any]) -> NDArray[Any]:
        """`boxes` are in the network's frame."""
        inputs = [
            ("prototypes", self.prototypes[image][None]),
            ("coefficients", self.coefficients[image][None]),
            ("indices", indices[None]),
            ("boxes", boxes[None]),
        ]
        options = dict(self.options)
        if self.letterbox is not None:
            inputs.append(("letterbox", self.letterbox[image][None]))
            options["size"] = np.ceil(self.letterbox[image, 4:])
        options.update(self.given_options)
        masks: NDArray[Any] = _core.run("masks", inputs, options, "", 0, None).take("output")[0]
        return masks if options.get("packed") else masks.view(bool)
