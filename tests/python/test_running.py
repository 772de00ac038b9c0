"""The choice of a device, the cache of plans, threads and forks."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scenes import THREE, crowd, soft_nms

import cldet
from cldet import _core


@pytest.fixture
def fresh():
    cldet.configure()
    yield
    cldet.configure()


def where(count, **keywords):
    soft_nms(count, **keywords)
    return cldet.last_device()


@pytest.mark.usefixtures("fresh")
def test_the_default_goes_by_size_and_by_what_is_compiled():
    name, is_gpu = cldet.devices()[0].name, cldet.devices()[0].is_gpu
    assert {where(450) for _ in range(30)} == {"host"}
    assert [where(3000), where(3000), where(100)] == ["host", name, "host"]
    assert where(450) == (name if is_gpu else "host")
    cldet.configure()
    assert where(33_000) == name


@pytest.mark.usefixtures("fresh")
def test_the_default_sees_that_many_classes_leave_few_pairs(rng):
    for classes, is_on_host in [(80, True), (1, False)]:
        places = [where(3000, classes=rng.integers(classes, size=3000)) for _ in range(3)]
        assert (places[-1] == "host") == is_on_host


@pytest.mark.usefixtures("fresh")
def test_a_cpu_device_gets_greedy_nms_only_if_it_has_the_cores():
    first = cldet.devices()[0]
    for cores, expected in [(2, first.name if first.is_gpu else "host"), (10, first.name)]:
        cldet.configure(tuning=f"compute_units={cores}")
        for _ in range(2):
            cldet.nms(*crowd(50_000), 0.5)
        assert cldet.last_device() == expected


@pytest.mark.usefixtures("fresh")
def test_ways_to_name_a_device(monkeypatch):
    first = cldet.devices()[0]
    for device in (first, "opencl:0", first.name.upper(), first.platform[:6]):
        assert where(10, device=device) == first.name
    assert _core.cache_usage()[0] == 1
    with pytest.raises(ValueError, match=r"device: expected 'auto', 'host'.*got 'cuda:7'"):
        where(10, device="cuda:7")
    with pytest.raises(TypeError, match="device: expected"):
        where(10, device=0)

    monkeypatch.setenv("CLDET_DEVICE", "host")
    assert {where(3000) for _ in range(4)} == {"host"}
    with pytest.raises(ValueError, match=r"CLDET_DEVICE: expected part of the name .* got 'host'"):
        where(10, device="opencl")
    monkeypatch.delenv("CLDET_DEVICE")
    cldet.configure(device=first)
    assert [where(10), where(10, device="host")] == [first.name, "host"]


@pytest.mark.usefixtures("fresh")
def test_changing_counts_and_thresholds_share_a_few_plans(rng):
    for count in rng.integers(1, 3000, 60):
        boxes, scores, threshold = *crowd(count), rng.random()
        keep = cldet.nms(boxes, scores, threshold, device="opencl")
        assert np.array_equal(keep, cldet.nms(boxes, scores, threshold, device="host"))
    assert _core.cache_usage()[2] <= 3


@pytest.mark.usefixtures("fresh")
def test_the_cache_keeps_to_its_bound():
    cldet.configure(cache_bytes=400_000)
    boxes, scores = crowd(900)
    for limit in range(100, 130):
        cldet.multiclass_nms(boxes, scores, max_total=limit, device="opencl")
        plans, size, made = _core.cache_usage()
        assert 0 < size <= 400_000
    assert 1 < plans < made == 30
    cldet.multiclass_nms(*crowd(30_000), max_total=100, device="opencl")
    assert _core.cache_usage() == (plans, size, 31)


@pytest.mark.usefixtures("fresh")
def test_what_the_device_cannot_hold_runs_on_the_host():
    cldet.configure(tuning="max_alloc=10000")
    assert where(3000) == "host"
    with pytest.warns(UserWarning, match="ran on the host, as .* largest buffer"):
        assert where(3000) == "host"


def test_threads_get_their_own_results():
    def work(seed):
        device = ("host", "opencl")[seed % 2]
        boxes, scores = crowd(200 + seed, seed)
        keep = cldet.nms(boxes, scores, 0.4, device=device)
        assert (cldet.last_device() == "host") == (device == "host")
        return np.array_equal(keep, cldet.nms(boxes, scores, 0.4, device="host"))

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(120)))


def test_a_call_releases_the_gil():
    """With no switching by the clock, this thread runs only once the other lets it."""
    # Only one box is kept, since NumPy releases the GIL too when it copies a long result.
    arrays = np.tile(np.float32(THREE[0]), (100_000, 1)), np.ones(100_000, np.float32)
    calls_left = [None] * 1000

    def work():
        while calls_left:
            calls_left.pop()
            cldet.nms(*arrays, 0.5, device="host")

    thread = threading.Thread(target=work)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        assert calls_left
    finally:
        calls_left.clear()
        thread.join()
        sys.setswitchinterval(interval)


def test_the_process_may_end_while_daemon_threads_work(script):
    program = """
        import threading, time, cldet, scenes
        def work():
            while True:
                cldet.nms(*arrays, 0.5)
        arrays = scenes.crowd(300)
        for _ in range(4):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """
    assert script(program) == ""


def test_without_a_driver(script, tmp_path):
    program = """
        import cldet, scenes
        print(cldet.devices(), {len(scenes.soft_nms(3000)) for _ in range(4)})
        try:
            cldet.nms(scenes.THREE, [3, 2, 1], 0.5, device="opencl")
        except RuntimeError as error:
            print(cldet.last_device(), error)
    """
    output = script(program, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert output.startswith("[] {3000}\nhost device: found no OpenCL device")


IN_A_FORK = """
import multiprocessing, scenes
def work():
    import cldet
    for _ in range(2):
        scenes.soft_nms(3000)
    print("host" if cldet.last_device() == "host" else "device", flush=True)
    try:
        print(cldet.nms(scenes.THREE, [3, 2, 1], 0.5, device="opencl").tolist(), flush=True)
    except RuntimeError as error:
        print(error, flush=True)
{before}
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join(300)
worker.kill()
{after}
"""
USES_CLDET = "import cldet; cldet.nms(scenes.THREE, [3, 2, 1], 0.5, device='opencl')"
USES_PYOPENCL = "import pyopencl; pyopencl.get_platforms()[0].get_devices()"

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")


@needs_fork
def test_a_worker_forked_before_opencl_starts_has_the_device(script):
    before = f"import cldet; cldet.nms({THREE}, [3, 2, 1], 0.5)"
    assert script(IN_A_FORK.format(before=before, after="")) == "device\n[0, 2]"


@needs_fork
@pytest.mark.parametrize("before", [USES_CLDET, f"import cldet; {USES_PYOPENCL}", USES_PYOPENCL])
def test_a_worker_forked_after_opencl_started_uses_the_host(script, before):
    if "pyopencl" in before:
        pytest.importorskip("pyopencl")
    output = script(IN_A_FORK.format(before=before, after=USES_CLDET))
    assert output.startswith("host\ndevice: this process was forked")
    assert "spawn" in output
