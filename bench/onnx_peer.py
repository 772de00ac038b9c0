"""The benchmarks' workloads in ONNX Runtime, whose NonMaxSuppression runs on the CPU."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

# On the other lists of boxes it takes seconds.
WORKLOADS = ("detect-1", "detect-32", "eval-1", "eval-32", "stage2", "crowd", "proposals")


def describe() -> str:
    return f"ONNX Runtime {onnxruntime.__version__}"


def forms(name: str, folder: Path) -> list[Callable[[], int]]:
    """Its limit is for a class, so the time leaves out choosing each image's best."""
    if name not in WORKLOADS:
        return []
    threshold, iou, limit = np.load(folder / "options.npy").tolist()
    feeds = {
        "boxes": np.load(folder / "boxes.npy").astype(np.float32),
        "scores": np.load(folder / "scores.npy").astype(np.float32),
        "limit": np.array([limit], np.int64),
        "iou": np.array([iou], np.float32),
        "threshold": np.array([threshold], np.float32),
    }
    inputs = [
        helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
        for key, a in feeds.items()
    ]
    graph = helper.make_graph(
        [helper.make_node("NonMaxSuppression", list(feeds), ["rows"])],
        "nms",
        inputs,
        [helper.make_tensor_value_info("rows", TensorProto.INT64, [None, 3])],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 11)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The operator uses one, and idle ones would spin.
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )

    def run() -> int:
        (rows,) = session.run(None, feeds)
        return int(np.bincount(rows[:, 0]).clip(max=limit).sum())

    return [run]
