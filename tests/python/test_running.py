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
def test_host_arrays_stay_on_the_host_whatever_their_size():
    assert {where(count) for count in (100, 3000, 3000, 33_000)} == {"host"}
    assert _core.cache_usage() == (0, 0, 0)


@pytest.mark.usefixtures("fresh")
def test_ways_to_name_a_device(monkeypatch):
    first = cldet.devices()[0]
    for device in (first, "opencl:0", first.name.upper(), first.platform[:6]):
        assert where(10, device=device) == first.name
    assert _core.cache_usage()[0] == 1
    with pytest.raises(ValueError, match=r"device: expected 'auto', 'host'.*got 'tpu:7'"):
        where(10, device="tpu:7")
    with pytest.raises(TypeError, match="device: expected"):
        where(10, device=0)

    monkeypatch.setenv("CLDET_DEVICE", "host")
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


def test_a_cache_folder_whose_name_is_not_utf_8(tmp_path, fresh):
    cldet.configure(cache_folder=(folder := tmp_path / os.fsdecode(b"caf\xe9")))
    assert cldet.nms(THREE, [3, 2, 1], 0.5, device="opencl").tolist() == [0, 2]
    assert any(folder.iterdir())


def test_the_number_of_threads_changes_nothing():
    boxes, scores = (
        np.stack(part) for part in zip(*(crowd(20_000, n) for n in range(4)), strict=True)
    )
    one, three = (cldet.multiclass_nms(boxes, scores, threads=count) for count in (1, 3))
    assert [found.indices.tolist() for found in one] == [found.indices.tolist() for found in three]


def test_an_interrupt_ends_a_long_call_and_leaves_the_library_usable(script):
    """Soft-NMS on this heap would take hours."""
    program = """
        import signal, numpy as np, cldet, scenes
        def interrupt(*_):
            raise KeyboardInterrupt
        heap = np.random.default_rng(1).random((2_000_000, 4), "f4") + np.float32([0, 0, 9, 9])
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            cldet.multiclass_nms(heap, heap[:, 0], method="soft_gaussian", soft_sigma=1e6)
        except KeyboardInterrupt:
            print(cldet.nms(scenes.THREE, [3, 2, 1], 0.5))
    """
    assert script(program) == "[0 2]"


def test_running_out_of_memory_is_an_error(script):
    program = """
        import resource, numpy as np, cldet, scenes
        boxes = np.broadcast_to(np.float32([0, 0, 1, 1]), (2**26, 4))
        resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))
        try:
            cldet.nms(boxes, boxes[:, 2], 1)
        except MemoryError:
            print(cldet.nms(scenes.THREE, [3, 2, 1], 0.5))
    """
    assert script(program, OPENBLAS_NUM_THREADS="1") == "[0 2]"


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


def test_the_process_may_end_while_a_daemon_thread_starts_opencl(script):
    program = """
        import threading, time, cldet
        threading.Thread(target=cldet.devices, daemon=True).start()
        time.sleep({})
    """
    assert {script(program.format(step / 500)) for step in range(10)} == {""}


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
    print(len(scenes.soft_nms(3000)), flush=True)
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
    assert script(IN_A_FORK.format(before=before, after="")) == "3000\n[0, 2]"


@needs_fork
@pytest.mark.parametrize("before", [USES_CLDET, f"import cldet; {USES_PYOPENCL}", USES_PYOPENCL])
def test_a_worker_forked_after_opencl_started_uses_the_host(script, before):
    if "pyopencl" in before:
        pytest.importorskip("pyopencl")
    output = script(IN_A_FORK.format(before=before, after=USES_CLDET))
    assert output.startswith("3000\ndevice: this process was forked")
    assert "spawn" in output


@needs_fork
def test_a_device_that_a_worker_cannot_find_may_be_lost_to_the_fork(script):
    output = script(IN_A_FORK.format(before="", after=""), CLDET_DEVICE="no such GPU")
    assert output.startswith("3000\ndevice: this process was forked")
    assert "no such GPU" in output


@needs_fork
def test_a_bad_tuning_in_a_worker_is_not_blamed_on_the_fork(script):
    program = IN_A_FORK.replace("RuntimeError", "ValueError").format(before="", after="")
    output = script(program, CLDET_TUNING="no_such_key=1")
    assert "no_such_key" in output
    assert "forked" not in output


@needs_fork
def test_a_worker_of_a_fork_server_has_the_device(script, tmp_path):
    """Another library starts the driver in the worker, before cldet is loaded there."""
    pytest.importorskip("pyopencl")
    (tmp_path / "work.py").write_text(
        f"{USES_PYOPENCL}\nimport cldet\n"
        f"def work(): return cldet.nms({THREE}, [3, 2, 1], 0.5, device='opencl').tolist()\n"
    )
    program = f"""
        import multiprocessing, sys
        sys.path.append({str(tmp_path)!r})
        import work
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            print(pool.apply(work.work))
    """
    assert script(program) == "[0, 2]"
