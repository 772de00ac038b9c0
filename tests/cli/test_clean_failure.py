"""Interruptions, a broken standard output, and messages in the user's own terms."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from oracle import kept


@contextlib.contextmanager
def stalled_with_drafts(cldet, flags, **options):
    """A run whose standard output is a full pipe, which holds it just before it renames."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, bytes(4096))
    os.set_blocking(writer, True)
    line = cldet.line("nms", **flags, out=cldet.out)
    with (
        subprocess.Popen(line, stdout=writer, env=cldet.environment, **options) as run,
        os.fdopen(reader, "rb") as pipe,
    ):
        os.close(writer)
        while not list(cldet.out.glob("*.draft*")):
            assert run.poll() is None
            time.sleep(0.01)
        yield run
        pipe.read()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_earlier_results(cldet, trio, stop):
    cldet("nms", **trio, max_total=1)
    before = cldet.snapshot()
    with stalled_with_drafts(
        cldet, trio, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as run:
        run.send_signal(stop)
    assert run.returncode == -stop
    assert cldet.snapshot() == before


def test_a_failed_write_to_standard_output_is_a_failure(cldet, trio):
    cldet("nms", **trio, max_total=1)
    before = cldet.snapshot()
    nms = cldet.line("nms", **trio, out=cldet.out)
    reader, closed_pipe = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("w") as full, os.fdopen(closed_pipe, "w") as pipe:
        others = [(cldet.line(word), full) for word in ("devices", "--help", "--version")]
        for line, stdout in [(nms, full), (nms, pipe), *others]:
            done = subprocess.run(
                line, stdout=stdout, stderr=subprocess.PIPE, text=True, env=cldet.environment
            )
            assert done.returncode == 1
            assert "cannot write to standard output" in done.stderr
    assert cldet.snapshot() == before


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ({"iou": 2}, ["--iou"]),
        ({"max_total": -1}, ["--max-total"]),
        ({"method": "soft-gaussian", "soft_sigma": 0}, ["--soft-sigma"]),
        ({"method": "soft-linear", "decayed_score": "nan"}, ["--decayed-score"]),
        ({"method": "soft-linear", "iou": 0.7, "eta": 0.5}, ["--eta"]),
        (
            {"max_candidates": 1, "max_candidates_per_class": 1},
            ["--max-candidates-per-class", "--max-candidates"],
        ),
        ({"image_sizes": np.zeros(3)}, ["--image-sizes"]),
        ({"class_thresholds": np.zeros(3)}, ["--class-thresholds"]),
        ({"score_quantization": "0,0"}, ["--score-quantization"]),
        (
            {"boxes": np.ones((3, 5)), "box_format": "rotated", "output_format": "corner"},
            ["--output-format", "--box-format"],
        ),
        (
            {"boxes": np.ones((3, 5)), "box_format": "rotated", "like": "tensorflow-combined"},
            ["--like"],
        ),
    ],
)
def test_errors_name_flags(cldet, trio, flags, named):
    message = cldet.refuses("nms", **{**trio, **flags})
    assert message.startswith(f"cldet: {named[0]}: ")
    assert set(named) <= set(re.findall(r"--[a-z-]+", message))
    assert "_" not in message


def test_errors_of_other_operations_name_flags(cldet):
    gather = {"data": np.float32([1, 2]), "indices": np.array([[1]])}
    assert "--batch-dims: " in cldet.refuses("gather-nd", **gather, batch_dims=1)
    assert "--post[0]: " in cldet.refuses("gather-nd", **gather, post="clamp:1")
    assert "--eps: " in cldet.refuses("divide", x=np.ones(1), y=np.ones(1), eps=-1)


@pytest.mark.parametrize(
    "flags",
    [
        {"soft_sigma": 0.3},
        {"matrix_sigma": 3},
        {"decayed_score": 0.6},
        {"eta": 0.9},
        {"diou_exponent": 2},
        {"angles": "degrees"},
        {"threshold_objectness": True},
        {"method": "none", "iou": 0.1},
    ],
)
def test_a_flag_without_effect_gets_a_warning(cldet, trio, flags):
    *_, idle = flags
    given = {**trio, **flags}
    with_flag = cldet("nms", **given)
    assert cldet.stderr.startswith(f"cldet: warning: --{idle.replace('_', '-')} has no effect")
    del given[idle]
    without = cldet("nms", **given)
    assert cldet.stderr == ""
    assert all((with_flag[name] == without[name]).all() for name in without)


def test_help_and_behaviour_agree_on_decayed_score(cldet, trio):
    """Box 1 scores 0.5, and nothing overlaps it."""
    cldet.run("nms", "--help")
    assert "Soft-NMS drops a box whose score it has lowered to this or less" in cldet.stdout
    assert "Matrix NMS any box that ends there" in cldet.stdout
    assert kept(cldet("nms", **trio, method="soft-linear", decayed_score=0.5)) == [2, 1]
    assert cldet.stderr == ""
    assert kept(cldet("nms", **trio, method="matrix-linear", decayed_score=0.5)) == [2]
