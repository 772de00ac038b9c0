"""Compares the cldet command with the real peers, from the packages of this Python environment.

Exits with 0 if all agree, 1 if a result differs, and 3 if a peer could not be compared. A check
that has no case, as it needs the real tensors, gets a line that starts with "skipped: ".
"""

import argparse
import importlib
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from cases import Cases
from command import Command

PEERS = sorted(file.stem.removeprefix("peer_") for file in Path(__file__).parent.glob("peer_*.py"))


def run_check(check, cldet, cases):
    """Prints one line, then the first difference if there is one. Returns the verdict."""
    total = real = detections = 0
    different = []
    for pair in check(cldet, cases):
        total += pair.cases
        real += pair.cases if pair.batch and pair.batch.real else 0
        detections += len(pair.theirs)
        if not pair.agrees():
            different.append(pair)
    wrong = sum(pair.cases for pair in different)
    verdict = f"{wrong} DIFFER" if wrong else "all agree" if total else "not compared"
    print(f"  {check.__name__:<24}{total:>5} cases ({real:>2} real){detections:>8} rows  {verdict}")
    if different:
        names = dict.fromkeys(pair.batch.name for pair in different if pair.batch)
        print(f"    in {', '.join(names)}; the first: {different[0].first_difference()}")
    return "failed" if different else "passed" if total else "skipped"


def main():
    root = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", help=f"of {', '.join(PEERS)} (default: all)")
    parser.add_argument("--cldet", type=Path, required=True, help="the command")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("CLDET_DATA", root.parent / "shared" / "data"),
        help="the real tensors (default: CLDET_DATA)",
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if unknown := set(args.peers) - set(PEERS):
        parser.error(f"peers: expected some of {', '.join(PEERS)}, got {', '.join(unknown)}")
    if not args.data.is_dir():
        print(f"skipped: the real tensors, as {args.data} is missing; set CLDET_DATA")
    cases = Cases(args.seed, args.data if args.data.is_dir() else None)

    # The peers are to compute, not to report to their makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino_telemetry"] = None
    settings = tempfile.TemporaryDirectory()
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0")
    os.environ["YOLO_CONFIG_DIR"] = settings.name

    verdicts = Counter()
    compared = True
    for name in args.peers or PEERS:
        try:
            peer = importlib.import_module(f"peer_{name}")
        except (ImportError, OSError) as error:
            print(f"{name}: not compared ({error})")
            compared = False
            continue
        print(peer.TITLE)
        skipped_before = verdicts["skipped"]
        for check in peer.CHECKS:
            verdict = run_check(check, Command(args.cldet), cases)
            verdicts[verdict] += 1
            if verdict == "skipped":
                print(f"skipped: {check.__name__} of {name}, which had no case")
            sys.stdout.flush()
        compared &= verdicts["skipped"] - skipped_before < len(peer.CHECKS)
    counts = (f"{verdicts[verdict]} {verdict}" for verdict in ("passed", "failed", "skipped"))
    print("comparisons:", ", ".join(counts))
    return 1 if verdicts["failed"] else 0 if compared else 3


if __name__ == "__main__":
    sys.exit(main())
