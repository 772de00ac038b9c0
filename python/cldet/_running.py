"""Where calls run."""

import os
import threading
from dataclasses import dataclass
from typing import Any, TypeAlias

from cldet import _core
from cldet._arrays import Array, warn
from cldet._in_place import InPlace, queue_of


@dataclass(frozen=True)
class Device:
    """An OpenCL device. Pass it, or its `id`, as `device`."""

    id: str
    name: str
    platform: str
    driver: str
    is_gpu: bool


DeviceChoice: TypeAlias = str | Device | None

_thread = threading.local()


def devices() -> list[Device]:
    """List the OpenCL devices that cldet can use, GPUs first. There may be none.

    >>> gpus = [device.name for device in devices() if device.is_gpu]
    """
    return [Device(f"opencl:{number}", *facts) for number, facts in enumerate(_core.devices())]


def last_device() -> str | None:
    """Tell where this thread's latest call ran: "host", or the name of an OpenCL device.

    >>> import cldet
    >>> keep = cldet.nms([[0, 0, 4, 4]], [0.9], 0.5)
    >>> cldet.last_device()
    'host'
    """
    return getattr(_thread, "device", None)


def configure(
    *,
    device: DeviceChoice = "auto",
    cache_bytes: int = 256 << 20,
    cache_folder: str | os.PathLike[str] | None = None,
    read_only_cache_folder: str | os.PathLike[str] | None = None,
    tuning: str | None = None,
) -> None:
    """Replace all settings of the process, and release the plans and devices kept so far.

    `device` serves calls that name none. `cache_bytes` bounds the memory of idle plans.
    `cache_folder` keeps compiled kernels between processes, and `read_only_cache_folder` is one
    that was filled earlier. `tuning` is what the command `cldet tune` prints.

    >>> configure(device="host")
    >>> configure()
    """
    _core.configure(
        {
            "device": _name_of(device),
            "cache_bytes": cache_bytes,
            "cache_folder": cache_folder and os.fspath(cache_folder),
            "read_only_cache_folder": read_only_cache_folder and os.fspath(read_only_cache_folder),
            "tuning": tuning,
        }
    )


def _name_of(device: DeviceChoice) -> str:
    if isinstance(device, Device):
        return device.id
    if device is None or isinstance(device, str):
        return device or ""
    raise TypeError(
        f"device: expected 'auto', 'host', 'opencl', a name or one of devices(), got {device!r}"
    )


def run(
    operation: str,
    inputs: list[tuple[str, Array]],
    options: dict[str, Any],
    device: DeviceChoice,
    output: InPlace | None = None,
) -> _core.Result:
    name = "" if device is None else _name_of(device)
    if in_place := [array for _, array in inputs if type(array) is InPlace]:
        if name not in ("", "auto"):
            raise ValueError(
                f"device: expected none with PyOpenCL arrays, which stay on theirs, got {name!r}"
            )
        queue = queue_of(in_place)
        result = _core.run(operation, inputs, options, name, queue.int_ptr, output)
    else:
        result = _core.run(operation, inputs, options, name, 0, None)
    _thread.device = result.device
    for message in result.warnings:
        warn(message)
    return result
