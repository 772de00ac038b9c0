"""Runs commands.txt, and compares the files that it writes with those of release 0.1.

results.txt holds a line for each command: every file's name, type, shape and checksum.
"""

import argparse
import itertools
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent

# Flags that several subcommands share.
GROUPS = {
    "$COMMON": """--iou 0.5 --score 0.2 --max-total 25 --max-per-class 6 --plus-one
        --valid-boxes valid.npy --image-sizes sizes.npy --background 1 --mode compare --profile
        --max-candidates 30 --order class --padding minus-one --batch-layout packed --rows i64
        --letterbox letterbox.npy --batch-count --repeated-count 3
        --plot plot.svg --plot-image 1""",
    "$DECAY": """--iou 0.5 --score 0.55 --max-total 20 --logits --background none
        --method {soft-gaussian,matrix-gaussian} --soft-sigma 0.3 --matrix-sigma 1.5
        --decayed-score 0.4""",
    "$DECODE": """--boxes deltas_i8.npy --box-format center --anchors boxes.npy --iou 0.5
        --variances 0.1,0.1,0.2,0.2 --max-log-scale 0.25 --box-quantization 0.02,-3 --score 0.2
        --score-quantization 0.004,1 --objectness best_u8.npy""",
}

# Every tuning key. No key changes a result, and `specialize=0` spares some compilations.
TUNING = (
    "max_group=256,local_bytes=16384,max_alloc=100000000,exact_divide=1,denormals=1,ptx=0,"
    "compute_units=2,serial=1,stream_group=1,team_group=1,band=0,specialize=0,algorithm=1"
)


def input_files():
    """Two images, three classes and 40 boxes. NumPy never changes what RandomState draws."""
    random = np.random.RandomState(1)
    low = random.randint(0, 30, (2, 40, 2))
    boxes = np.float32(np.concatenate([low, low + random.randint(8, 30, low.shape)], axis=2))
    scores = np.float32(random.permutation(240).reshape(2, 3, 40) / 256)
    classes = random.randint(0, 3, (2, 40))
    best = scores.max(axis=1)
    return {
        "boxes": boxes,
        "scores": scores,
        "scores_last": scores.swapaxes(1, 2),
        "best": best,
        "classes": classes,
        "class_boxes": np.stack([boxes[0], boxes[1], boxes[0]]),
        "class_scores": scores[0],
        "rotated": np.float32(np.dstack([boxes, random.uniform(0, 3, (2, 40))])),
        "records": np.float32(np.dstack([classes, best, boxes, best * 2])),
        "v8": np.concatenate([boxes.swapaxes(1, 2), scores, scores[:, :2] * 9], axis=1),
        "v5_u8": np.uint8(random.randint(0, 24, (2, 8, 40))),
        "deltas_i8": np.int8(random.randint(-99, 99, boxes.shape)),
        "scores_u8": np.uint8(scores * 256),
        "best_u8": np.uint8(best * 256),
        "thresholds": np.float32([0.6, 0.1, 0.4]),
        "threshold": np.float32([0.7]),
        "valid": np.int32([40, 33]),
        "shares": np.int32([3, 37]),
        "sizes": np.float32([[50, 45], [40, 55]]),
        "letterbox": np.float32([[0.5, 0.5, 0, 4, 100, 70], [2, 2, 3, 0, 20, 30]]),
        "tuples": np.int64([[[2], [-1], [0]], [[1], [1], [-3]]]),
        "shift": np.float32(random.uniform(-1, 1, 40)),
        "zero": np.float32([0, 4, 0, 9]),
        "prototypes": np.float32(random.randint(-2, 3, (2, 3, 9, 12))),
        "kept": np.int32([[5, 0, 39, 7], [1, -1, 2, 3]]),
        "kept_boxes": boxes[:, :4],
    }


def command_lines():
    text = re.sub(r"\n +", " ", (HERE / "commands.txt").read_text())
    for names, flags in re.findall(r"^([a-z -]+): (.*)", text, re.MULTILINE):
        words = shlex.split(re.sub(r"\$[A-Z]+", lambda group: GROUPS[group[0]], flags))
        choices = [word[1:-1].split(",") if word[0] == "{" else [word] for word in words]
        yield from itertools.product(names.split(), *choices)


def describe(file):
    """The checksum weighs each element by its place, so it also changes with their order."""
    array = np.load(file)
    weights = np.arange(array.size) * 37 % 101 + 1
    checksum = math.fsum(array.reshape(-1) * np.float64(weights))
    return f"{file.stem}:{array.dtype.str[1:]}:{'x'.join(map(str, array.shape))}={checksum:.9g}"


def run(command, line, folder, out):
    (folder / "plot.svg").unlink(missing_ok=True)
    environment = {**os.environ, "CLDET_TUNING": TUNING}
    done = subprocess.run(
        [command, *line, "--out", out], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode != 0:
        return [f"failed={done.stderr.strip()!r}"]
    plot = ["plot=1"] if (folder / "plot.svg").exists() else []
    return [describe(file) for file in sorted((folder / out).glob("*.npy"))] + plot


def agrees(results, expected):
    """There may be more files now. Floats that pass through `exp` differ in their last bits."""
    found = dict(result.split("=", 1) for result in results)
    return "failed" not in found and all(
        name in found
        and math.isclose(float(found[name]), float(checksum), rel_tol=1e-6 * (":f" in name))
        for name, checksum in (result.split("=") for result in expected)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=lambda text: Path(text).resolve())
    parser.add_argument("--print", action="store_true", help="print results.txt for this command")
    args = parser.parse_args()
    lines = list(command_lines())
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, array in input_files().items():
            np.save(folder / name, array)
        results = [run(args.command, line, folder, f"out{i}") for i, line in enumerate(lines)]
    if args.print:
        print("\n".join(map(" ".join, results)))
        return 0

    wrong = 0
    recorded = (HERE / "results.txt").read_text().splitlines()
    for line, result, expected in zip(lines, results, recorded, strict=True):
        if not agrees(result, expected.split()):
            wrong += 1
            print(f"cldet {shlex.join(line)}\n  gave {' '.join(result)}\n  not  {expected}")
    print(f"{len(lines) - wrong} of {len(lines)} command lines give the results of release 0.1")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
