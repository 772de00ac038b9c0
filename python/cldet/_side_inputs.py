"""The small inputs that go with boxes and scores, or with a head."""

from typing import Any

from cldet._arrays import F32, Array, as_array, as_floats, as_integers, with_batch_axis

_ROW_OF_AN_IMAGE = {"valid_boxes": (), "image_sizes": (2,), "letterbox": (6,), "tiles": (4,)}


def side_inputs(images: int, **values: Any) -> list[tuple[str, Array]]:
    """Those that are not None, in their own types. A single row serves every image."""
    inputs: list[tuple[str, Array]] = []
    for name, value in values.items():
        if value is None:
            continue
        array, row = as_array(name, value), _ROW_OF_AN_IMAGE.get(name)
        if array.shape == row:
            array = with_batch_axis(array, images)
        elif row is not None and array.shape != (images, *row):
            raise ValueError(f"{name}: expected shape {row} or {(images, *row)}, got {array.shape}")
        inputs.append((name, array))
    return inputs


def converted_sides(sides: list[tuple[str, Array]]) -> list[tuple[str, Array]]:
    return [
        (name, as_integers(name, side) if name == "valid_boxes" else as_floats(name, side, (F32,)))
        for name, side in sides
    ]
