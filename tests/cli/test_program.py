"""Mistakes on the command line, devices, the kernel cache and the selftest."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"iou": "nan"}, "--iou: "),
        ({"iou": 1.5}, "--iou: "),
        ({"iou": "0,5"}, "--iou: expected a number"),
        ({"score": "nan"}, "--score: "),
        ({"max_per_class": -1}, "--max-per-class: "),
        ({"max_per_class": 2**63}, "--max-per-class"),
        ({"padding": "zeros"}, "min-score|minus-one|zero"),
        ({"like": "caffe"}, "torchvision"),
        ({"colour": "red"}, "--colour"),
        ({"variances": "1,1,1,1"}, "--anchors"),
        ({"box_quantization": "1,0"}, "i8 or u8"),
        ({"plot": "unused.svg", "plot_image": 1}, "--plot-image"),
        ({"plot": "unused.png"}, "--plot: expected a name that ends in .svg"),
        ({"boxes": "missing.npy"}, "missing.npy: cannot open"),
        ({"boxes": "."}, "folder"),
        ({"boxes": np.zeros((1, 4, 3))}, "transposed"),
        ({"boxes": np.zeros((1, 3, 5))}, "rotated"),
        ({"boxes": np.zeros((1, 84, 100))}, "detect"),
        ({"boxes": np.zeros(())}, "[B,N,4]"),
        ({"scores": np.zeros((1, 3, 2))}, "--classes-last"),
        ({"scores": np.zeros((2, 1, 3))}, "[2,1,3]"),
        ({"out": __file__}, "--out"),
    ],
)
def test_bad_arguments(cldet, trio, flags, cause):
    assert cause in cldet.refuses("nms", **{**trio, **flags})


@pytest.mark.parametrize("bad", [2**31, -(2**31) - 1, 2**63, 0.5, np.nan])
def test_class_ids_must_fit_int32(cldet, trio, bad):
    flags = {**trio, "scores": trio["scores"][0], "classes": np.array([bad] * 3)}
    assert "int32" in cldet.refuses("batched-nms", **flags)


def test_missing_arguments(cldet, trio):
    del trio["iou"]
    assert "--iou" in cldet.refuses("nms", **trio)
    for words, given in (([], "none"), (["mns", "--iou", "0.5"], "'mns'")):
        done = cldet.run(*words)
        assert done.returncode == 1
        assert f"expected a subcommand, got {given}; see --help" in done.stderr


def test_help(cldet):
    assert cldet.run("--help").returncode == 0
    assert "multiclass-nms" in cldet.stdout
    assert cldet.run("detect", "--help").returncode == 0
    assert "--multi-label" in cldet.stdout


def test_devices(cldet, trio):
    cldet("nms", **trio)
    name = cldet.stdout.split("device: ")[1].splitlines()[0]
    assert cldet.run("devices").returncode == 0
    assert f"* {name}" in cldet.stdout
    assert name in cldet.refuses("nms", **trio, env={"CLDET_DEVICE": "no such device"})
    no_drivers = {"OCL_ICD_VENDORS": str(cldet.folder), "OCL_ICD_FILENAMES": ""}
    assert "no OpenCL device" in cldet.refuses("nms", **trio, env=no_drivers)


def test_kernels_are_cached_in_the_users_folder(cldet):
    env = {"XDG_CACHE_HOME": str(cldet.folder / "cache")}
    cldet("gather-nd", data=np.float32([1, 2]), indices=np.array([[1]]), env=env)
    assert list((cldet.folder / "cache/cldet").iterdir())


def test_processes_fill_one_cache_at_once(cldet):
    env = {"XDG_CACHE_HOME": str(cldet.folder / "cache")}

    def gather(number):
        own = type(cldet)(cldet.folder / str(number))
        own.folder.mkdir()
        arrays = own("gather-nd", data=np.float32([1, number]), indices=np.array([[1]]), env=env)
        return arrays["output"].item()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(gather, range(8))) == list(range(8))
    assert {file.suffix for file in (cldet.folder / "cache/cldet").iterdir()} == {".bin"}


def test_selftest(cldet):
    done = cldet.run("selftest")
    assert done.returncode == 0, done.stdout
    assert "driver:" in done.stdout
    assert f"All {done.stdout.count(' ok ')} checks agree" in done.stdout
