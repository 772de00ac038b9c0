"""GatherND and guarded division."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from cldet import _core
from cldet._arrays import (
    I32,
    STORED,
    Array,
    as_array,
    as_floats,
    as_integers,
    on_host,
    refuse_early,
)
from cldet._in_place import InPlace, empty_beside, in_place, type_word
from cldet._running import DeviceChoice, run

if TYPE_CHECKING:
    from typing import Literal

    from numpy.typing import ArrayLike, DTypeLike
    from typing_extensions import Unpack

    from cldet._options import DivideOptions, GatherOptions

_COMPUTED = (*STORED, I32)


def _dtype_of(output_type: Any) -> np.dtype[Any]:
    """The library's words count bits, and NumPy's own "f16" would be a float of 16 bytes."""
    for known in _COMPUTED:
        if isinstance(output_type, str) and output_type == type_word(known):
            return known
    try:
        dtype: np.dtype[Any] = np.dtype(output_type)
    except TypeError:
        raise TypeError(f"output_type: expected a NumPy type, got {output_type!r}") from None
    if dtype not in _COMPUTED:
        raise ValueError(
            f"output_type: expected float16, float32, int8, uint8 or int32, got {dtype}"
        )
    return dtype


def _steps(post_ops: Iterable[Any], inputs: list[tuple[str, Array]]) -> list[Any]:
    """Appends the arguments that are arrays to `inputs`, as operands."""
    steps = []
    for step in [post_ops] if isinstance(post_ops, str) else post_ops:
        function, *values = step if isinstance(step, tuple | list) and step else [step]
        if not isinstance(function, str):
            raise TypeError(f"post_ops: expected steps like 'relu' or ('add', 1), got {step!r}")
        arguments: list[float] = []
        for value in values:
            array = as_floats("post_ops", value, _COMPUTED)
            if array.ndim == 0 and not isinstance(array, InPlace):
                arguments.append(float(array))
            else:
                arguments.append(sum(name == "operands" for name, _ in inputs))
                inputs.append(("operands", array))
        steps.append((function, arguments))
    return steps


def _first_out_of_range(shape: tuple[int, ...], indices: Array, options: dict[str, Any]) -> str:
    tuples, first_axis = on_host(indices), int(options["batch_dims"] or 0)
    sizes = np.array(shape[first_axis:][: tuples.shape[-1]])
    wrong = tuples >= sizes
    if options.get("negative_index") != "zero":
        wrong |= tuples < -sizes
    place = tuple(np.argwhere(wrong)[0].tolist())
    return (
        f"indices: {tuples[place]} at {place} is out of range for axis {first_axis + place[-1]} "
        f"of data with shape {shape}; out_of_range='zero' gives zeros there"
    )


def gather_nd(
    data: ArrayLike,
    indices: ArrayLike,
    batch_dims: int = 0,
    *,
    post_ops: Iterable[Any] = (),
    output_type: DTypeLike | None = None,
    out_of_range: Literal["fail", "zero"] = "fail",
    device: DeviceChoice = None,
    **options: Unpack[GatherOptions],
) -> Any:
    """Gather the slices of `data` that the tuples along the last axis of `indices` name.

    As in ONNX, the two share their first `batch_dims` axes. `post_ops` then apply, in float32:
    each is a name, or a tuple of a name and its arguments, which may be arrays.
    Returns a NumPy array, or PyOpenCL's if an argument is one.

    >>> gather_nd([[10, 11, 12], [13, 14, 15]], [[1, 0], [0, -1]]).tolist()
    [13, 12]
    >>> gather_nd([-1.0, 2.0, 9.0], [[2], [0]], post_ops=[("multiply", 2), "relu"]).tolist()
    [18.0, 0.0]
    """
    if out_of_range not in ("fail", "zero"):
        raise ValueError(f"out_of_range: expected 'fail' or 'zero', got {out_of_range!r}")
    values, tuples = as_array("data", data), as_array("indices", indices)
    if tuples.dtype.kind == "b":
        raise TypeError("indices: expected integers, got bool")
    refuse_early("gather_nd", [("data", values), ("indices", tuples)], {"batch_dims": batch_dims})
    tuples = as_integers("indices", tuples)
    inputs: list[tuple[str, Array]] = [("indices", tuples)]
    settings = {**options, "batch_dims": batch_dims, "post_ops": _steps(post_ops, inputs)}
    if settings["post_ops"] or output_type is not None:
        values = as_floats("data", values, _COMPUTED)
        dtype = values.dtype if output_type is None else _dtype_of(output_type)
        settings["output_type"] = type_word(dtype)
    else:
        dtype = values.dtype
        if dtype.hasobject or dtype.itemsize not in (1, 2, 4, 8):
            raise TypeError(f"data: expected elements of 1, 2, 4 or 8 bytes, got {dtype}")
        values = values.view(f"u{dtype.itemsize}")
    inputs.append(("data", values))

    output = target = None
    if views := [array for _, array in inputs if isinstance(array, InPlace)]:
        shape = _core.gathered_shape(values.shape, tuples.shape, settings)
        output = empty_beside(views, tuple(shape), dtype)
        target = in_place("output", output)
        target = target if "output_type" in settings else target.view(values.dtype)
    result = run("gather_nd", inputs, settings, device, target)
    if out_of_range == "fail" and result.take("status"):
        raise ValueError(_first_out_of_range(values.shape, tuples, settings))
    return result.take("output").view(dtype) if output is None else output


def divide(
    x: ArrayLike,
    y: ArrayLike,
    eps: float,
    *,
    output_type: DTypeLike | None = None,
    device: DeviceChoice = None,
    **options: Unpack[DivideOptions],
) -> Any:
    """Return x / max(y, eps), computed in float32, where x and y broadcast as in NumPy.

    The result is float16 if x is, else float32. Unless `eps_policy` is "exact", eps is raised to
    the smallest normal value of y's type. Returns a NumPy array, or PyOpenCL's if x or y is one.

    >>> divide([1, 6], [0, 3], 0.5).tolist()
    [2.0, 2.0]
    """
    inputs = [("x", as_array("x", x)), ("y", as_array("y", y))]
    refuse_early("divide", inputs, {})
    inputs = [(name, as_floats(name, array)) for name, array in inputs]
    dtype = inputs[0][1].dtype if output_type is None else _dtype_of(output_type)
    settings = {**options, "eps": eps, "output_type": type_word(dtype)}
    if not (views := [array for _, array in inputs if isinstance(array, InPlace)]):
        return run("divide", inputs, settings, device).take("output")
    output = empty_beside(views, np.broadcast_shapes(*(array.shape for _, array in inputs)), dtype)
    run("divide", inputs, settings, device, in_place("output", output))
    return output
