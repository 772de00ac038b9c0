"""The compiled part: operations by name. Errors are TypeError, ValueError and RuntimeError."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str

class Result:
    @property
    def device(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    def take(self, name: str, /) -> Any:
        """Remove an array and return it; None if there is none."""

def run(
    operation: str,
    inputs: list[tuple[str, Any]],
    options: dict[str, Any],
    device: str,
    queue: int,
    output: Any,
    /,
) -> Result:
    """An input is a NumPy array, or an `InPlace` whose buffer belongs to the context of `queue`."""

def configure(options: dict[str, Any], /) -> None: ...
def settled(operation: str, options: dict[str, Any], /) -> dict[str, Any]:
    """Every option's value, with those of `like` and `model` filled in."""

def option_list(operation: str, /) -> list[tuple[str, list[str]]]:
    """Every option's name, and its words if it is an enumeration."""

def devices() -> list[tuple[str, str, str, bool]]: ...
def gathered_shape(
    data: Sequence[int], indices: Sequence[int], options: dict[str, Any], /
) -> list[int]: ...
def check(operation: str, inputs: list[tuple[str, Any]], options: dict[str, Any], /) -> None:
    """Raise what `run` would for these shapes, types and options. Reads no values."""

def widened_bfloat16(tensor: object, /) -> NDArray[np.float32] | None: ...
def require_opencl() -> None:
    """Raise if this process was forked from one in which a driver ran."""

def fit_of(model: str, /) -> str: ...
def letterbox(photo_size: Sequence[int], input_size: Sequence[int], fit: str, /) -> list[float]: ...
def cache_usage() -> tuple[int, int, int]:
    """The plans that are kept, their bytes, and how many plans have been made."""
