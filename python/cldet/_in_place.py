"""PyOpenCL's arrays, which stay on their device. cldet never imports PyOpenCL itself."""

import math
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cldet import _core


def type_word(dtype: np.dtype[Any]) -> str:
    return f"{dtype.kind}{8 * dtype.itemsize}"


class InPlace(NamedTuple):
    """A view of an OpenCL buffer. `_core` reads the first five fields; they count in elements."""

    buffer: int
    type: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    dtype: np.dtype[Any]
    source: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def repeated(self, count: int) -> "InPlace":
        """With a new first axis."""
        return self._replace(shape=(count, *self.shape), strides=(0, *self.strides))

    def view(self, dtype: Any) -> "InPlace":
        """The same bits as another type of that size."""
        return self._replace(type=type_word(np.dtype(dtype)), dtype=np.dtype(dtype))

    def download(self) -> np.ndarray[Any, Any]:
        """PyOpenCL's own `get` refuses most views."""
        count = 1 + sum((n - 1) * step for n, step in zip(self.shape, self.strides, strict=True))
        span = np.empty(0 if 0 in self.shape else count, self.dtype)
        if span.size:
            source = self.source
            sys.modules["pyopencl"].enqueue_copy(
                queue_of([self]), span, source.base_data, src_offset=source.offset
            )
        strides = [step * span.itemsize for step in self.strides]
        return np.lib.stride_tricks.as_strided(span, self.shape, strides)


def is_pyopencl(value: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(value, module.Array)


def in_place(name: str, array: Any) -> InPlace:
    size = array.dtype.itemsize
    if array.size and not isinstance(array.base_data, sys.modules["pyopencl"].MemoryObjectHolder):
        raise TypeError(f"{name}: expected a PyOpenCL array in a buffer, got one in SVM memory")
    strides = [s if n > 1 else 0 for n, s in zip(array.shape, array.strides, strict=True)]
    if array.offset % size or any(step < 0 or step % size for step in strides):
        raise ValueError(
            f"{name}: expected a PyOpenCL array that runs forwards in whole elements, "
            f"got strides {array.strides} and offset {array.offset}"
        )
    return InPlace(
        array.base_data.int_ptr if array.size else 0,
        type_word(array.dtype),
        tuple(array.shape),
        tuple(step // size for step in strides),
        array.offset // size,
        array.dtype,
        array,
    )


def queue_of(views: Iterable[InPlace]) -> Any:
    """The first array's queue, made to wait for whatever still writes any of the arrays."""
    _core.require_opencl()
    arrays = [view.source for view in views]
    queues = [array.queue for array in arrays if array.queue is not None]
    if not queues:
        raise ValueError("expected a PyOpenCL array with a queue, got none: use .with_queue(queue)")
    queue = queues[0]
    if any(array.context != queue.context for array in arrays):
        raise ValueError("expected PyOpenCL arrays of one context, got several")
    for other in queues[1:]:
        if other != queue:
            other.finish()
    barrier = sys.modules["pyopencl"].enqueue_barrier
    if events := [event for array in arrays for event in array.events]:
        barrier(queue, wait_for=events)
    barrier(queue)
    return queue


def empty_beside(views: Iterable[InPlace], shape: tuple[int, ...], dtype: Any) -> Any:
    return sys.modules["pyopencl.array"].empty(queue_of(views), shape, dtype)
