#!/usr/bin/env python3
"""Run cldet_bench, time torchvision and PyTorch on the same inputs, and compare them.

Needs NumPy, PyTorch and torchvision. The peers run on the first CUDA device, or else on the CPU;
the report names both devices. Times are median microseconds.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# For each workload, the time that it must reach on one H100, and the time that it aims for.
TARGETS: dict[str, tuple[int, int | None]] = {
    "detect-1": (35, 25),
    "detect-32": (50, 35),
    "eval-1": (80, 50),
    "eval-32": (130, 80),
    "stage2": (45, 30),
    "crowd": (110, 60),
    "batched": (130, 70),
    "proposals": (300, 150),
    "dense": (3000, 1000),
    "slide": (25000, 6000),
    "soft": (1500, None),
    "matrix": (200, None),
    "rotated": (500, None),
    "masks": (100, None),
    "gather-boxes": (14, None),
    "gather-rows": (70, None),
    "gather-rows-fused": (100, None),
    "gather-masks": (25, None),
    "divide": (580, None),
}

Row = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="workloads (default: all)")
    parser.add_argument("--bench", type=Path, default=Path("build/dev/bin/cldet_bench"))
    parser.add_argument("--seconds", type=float, default=0.2, help="to time each for")
    parser.add_argument("--out", type=Path, help="save the report as JSON")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in TARGETS:
            parser.error(f"NAME: expected one of {', '.join(TARGETS)}, got {name!r}")
    if not arguments.bench.is_file():
        parser.error(f"--bench: expected a built cldet_bench, got '{arguments.bench}'")
    return arguments


def run_bench(bench: Path, names: list[str], seconds: float, inputs: Path) -> dict[str, Any]:
    """Return cldet_bench's report, and leave the workloads' inputs in `inputs`."""
    command = [
        str(bench.resolve()),
        f"--benchmark_filter=^(cpu-loop/|cpu-grid/)?({'|'.join(names)})$",
        f"--benchmark_min_time={seconds}",
        "--benchmark_format=json",
        f"--save_inputs={inputs}",
    ]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    try:
        report: dict[str, Any] = json.loads(result.stdout)
    except json.JSONDecodeError:
        sys.exit(f"cldet_bench ended with status {result.returncode} and no report")
    return report


def make_row(name: str, runs: dict[str, Row]) -> Row:
    def time_of(benchmark: str) -> float | None:
        run = runs.get(benchmark)
        return None if run is None or run.get("error_occurred") else float(run["real_time"])

    return {
        "name": name,
        "cldet": time_of(name),
        "target": TARGETS[name][0],
        "aim": TARGETS[name][1],
        "cpu_loop": time_of(f"cpu-loop/{name}"),
        "cpu_grid": time_of(f"cpu-grid/{name}"),
        "kept": runs[name].get("kept"),
        "scratch_bytes": runs[name].get("scratch_bytes"),
    }


def print_table(rows: list[Row]) -> None:
    def number(value: float | None) -> str:
        return "-" if value is None else f"{value:,.{1 if value % 1 and value < 100 else 0}f}"

    def ratio(row: Row, rival: str) -> str:
        return f"{row[rival] / row['cldet']:.1f}x" if row[rival] and row["cldet"] else "-"

    def reached(row: Row) -> str:
        if row["cldet"] is None:
            return "FAILED"
        return next((goal for goal in ("aim", "target") if row["cldet"] <= (row[goal] or 0)), "no")

    def line(name: str, *cells: str) -> None:
        print(f"{name:<18}" + "".join(f"{cell:>10}" for cell in cells))

    headings = "cldet,target,aim,reached,peer,ratio,cpu-loop,ratio,cpu-grid,kept,peer kept"
    line("workload", *headings.split(","))
    for row in rows:
        line(
            row["name"],
            *(number(row[column]) for column in ("cldet", "target", "aim")),
            reached(row),
            number(row["peer"]),
            ratio(row, "peer"),
            number(row["cpu_loop"]),
            ratio(row, "cpu_loop"),
            *(number(row[column]) for column in ("cpu_grid", "kept", "peer_kept")),
        )


def main() -> int:
    arguments = parse_arguments()
    try:
        import torch_peers
    except ImportError as error:
        sys.exit(f"{error}; the peers need: pip install numpy torch torchvision")

    with tempfile.TemporaryDirectory() as folder:
        inputs = Path(folder)
        names = arguments.names or list(TARGETS)
        report = run_bench(arguments.bench, names, arguments.seconds, inputs)
        runs = {run["name"]: run for run in report["benchmarks"]}
        rows = [make_row(name, runs) for name in names if name in runs]
        for row in rows:
            timing = torch_peers.measure(row["name"], inputs / row["name"], arguments.seconds)
            row["peer"], row["peer_kept"] = timing

    context = {key: report["context"][key] for key in ("device", "driver", "data")}
    context["peers"] = torch_peers.describe()
    for key, value in context.items():
        print(f"{key}: {value}")
    print("Median microseconds. Targets and aims are for one H100. '-' was not run.\n")
    print_table(rows)
    if arguments.out:
        arguments.out.write_text(json.dumps({**context, "workloads": rows}, indent=1) + "\n")

    failures = [run for run in runs.values() if run.get("error_occurred")]
    for run in failures:
        print(f"{run['name']}: {run['error_message']}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
