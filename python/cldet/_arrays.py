"""From what users hold to the arrays that the library reads."""

import sys
import warnings
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cldet import _core
from cldet._in_place import InPlace, in_place, is_pyopencl

Array: TypeAlias = np.ndarray[Any, Any] | InPlace

F16, F32 = np.dtype(np.float16), np.dtype(np.float32)
I32, I64 = np.dtype(np.int32), np.dtype(np.int64)
FLOATS = (F32, F16)
STORED = (*FLOATS, np.dtype(np.int8), np.dtype(np.uint8))

# DLPack's codes for memory that the host can read: ordinary, and pinned by CUDA or ROCm.
_HOST_MEMORY = (1, 3, 11)

_MOST_ELEMENTS = 2**32 - 1
_QUICKLY_CONVERTED = 2**22
_INTEGERS = ("indices", "valid_boxes")


def warn(message: str) -> None:
    """Blames the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _refuse_device_memory(name: str, kind: str) -> TypeError:
    return TypeError(
        f"{name}: expected host memory or a PyOpenCL array, got a {kind} tensor, which OpenCL "
        f"cannot read; copy it to the host first, with {name}.cpu() in PyTorch or .get() in CuPy"
    )


def _from_dlpack(name: str, tensor: Any) -> np.ndarray[Any, Any] | None:
    if (memory := int(tensor.__dlpack_device__()[0])) not in _HOST_MEMORY:
        kinds = {2: "CUDA", 8: "Metal", 10: "ROCm", 13: "CUDA"}
        raise _refuse_device_memory(name, kinds.get(memory, "device"))
    try:
        return np.from_dlpack(tensor)
    except (BufferError, RuntimeError, TypeError):
        return _core.widened_bfloat16(tensor)


def as_array(name: str, value: Any) -> Array:
    """In its own type, except that BF16 from DLPack becomes float32."""
    if type(value) is np.ndarray or isinstance(value, InPlace):
        return value
    if is_torch(value):
        if not value.is_cpu:
            raise _refuse_device_memory(name, value.device.type.upper())
        is_exotic = value.is_floating_point() and value.element_size() < 4
        if is_exotic and value.dtype != sys.modules["torch"].float16:
            value = value.float()
        return np.asarray(value.numpy(force=True))
    if is_pyopencl(value):
        return in_place(name, value)
    if hasattr(value, "__dlpack_device__") and not isinstance(value, np.ndarray):
        if (array := _from_dlpack(name, value)) is not None:
            return array
    elif hasattr(value, "__cuda_array_interface__"):
        raise _refuse_device_memory(name, "CUDA")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name}: expected rows of equal length: {error}") from None
    if array.ndim == 0 and array.dtype.kind in "OSU":
        raise TypeError(f"{name}: expected an array, got {type(value).__name__}")
    return array


def refuse_early(operation: str, inputs: list[tuple[str, Array]], options: dict[str, Any]) -> None:
    """Raise what the run would for these shapes, before conversions that may take gigabytes."""
    if any(array.size > _QUICKLY_CONVERTED for _, array in inputs):
        blanks = [
            (name, np.broadcast_to(np.zeros((), I32 if name in _INTEGERS else F32), array.shape))
            for name, array in inputs
        ]
        unscaled = {name: value for name, value in options.items() if "quantization" not in name}
        _core.check(operation, blanks, unscaled)


def _convertible(name: str, array: Array, types: tuple[np.dtype[Any], ...]) -> np.ndarray[Any, Any]:
    if isinstance(array, InPlace):
        names = " or ".join(str(dtype) for dtype in types)
        raise TypeError(f"{name}: expected a PyOpenCL array of {names}, got {array.dtype}")
    # Packages add float types, such as bfloat16, that NumPy files under "void".
    if array.dtype.kind not in "biuf" and not np.can_cast(array.dtype, np.float64):
        raise TypeError(f"{name}: expected real numbers, got {array.dtype}")
    if array.size > _MOST_ELEMENTS:
        raise ValueError(f"{name}: expected at most {_MOST_ELEMENTS} elements, got {array.shape}")
    return array


def as_floats(name: str, value: Any, types: tuple[np.dtype[Any], ...] = FLOATS) -> Array:
    """As one of `types`, converted to float32 if it has another."""
    array = value if type(value) is np.ndarray else as_array(name, value)
    return array if array.dtype in types else _convertible(name, array, types).astype(F32)


def as_coordinates(
    name: str, wide: Array, types: tuple[np.dtype[Any], ...], corners: bool
) -> Array:
    """Like `as_floats`, for boxes. Warns if float32 is too coarse for more than 1 in 100."""
    if wide.dtype in types:
        return wide
    wide = _convertible(name, wide, types)
    narrow = wide.astype(F32)
    if wide.itemsize < 4 or wide.size == 0 or wide.shape[-1:] not in ((4,), (5,)):
        return narrow
    with np.errstate(invalid="ignore"):
        shift = np.abs(narrow - wide)
        sides = wide[..., 2:4].astype(float) - (wide[..., :2] if corners else 0)
        moved = (20 * np.maximum(shift[..., :2], shift[..., 2:4]) > np.abs(sides)) & (sides != 0)
    if moved.any() and 100 * (count := int(moved.any(axis=-1).sum())) > moved.size // 2:
        warn(
            f"{name}: narrowing from {wide.dtype} to float32 moved {count} of {moved.size // 2} "
            "boxes by a large part of their size, which changes their overlaps; subtract a nearby "
            "origin from the coordinates first"
        )
    return narrow


def as_integers(name: str, value: Any) -> Array:
    """As int32 or int64. Floats must be whole numbers."""
    array = as_array(name, value)
    if array.dtype in (I64, I32):
        return array
    array = _convertible(name, array, (I32, I64))
    with np.errstate(invalid="ignore"):
        whole = array.astype(I64)
    if (wrong := whole != array).any():
        raise ValueError(f"{name}: expected whole numbers within int64, got {array[wrong][0]}")
    return whole


def with_batch_axis(array: Array, images: int = 1) -> Array:
    """The same array for each of the images."""
    if isinstance(array, InPlace):
        return array.repeated(images)
    return array[None] if images == 1 else np.broadcast_to(array, (images, *array.shape))


def on_host(array: Array) -> np.ndarray[Any, Any]:
    return array.download() if isinstance(array, InPlace) else array
