import numpy as np
import pytest

import cldet


def test_gather_nd_is_indexing(device, rng):
    data = rng.random((3, 5, 4, 2), np.float32)
    tuples = rng.integers(-4, 4, (3, 7, 2))
    gathered = cldet.gather_nd(data, tuples, batch_dims=1, device=device)
    assert np.array_equal(gathered, data[np.arange(3)[:, None], tuples[..., 0], tuples[..., 1]])
    assert cldet.gather_nd(data, [2, 4, 3, 1], device=device) == data[2, 4, 3, 1]
    assert cldet.gather_nd(data, np.zeros((0, 1), int), device=device).shape == (0, 5, 4, 2)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", ">i4", "f8", "c8", "M8[s]"])
def test_gather_nd_keeps_the_type(dtype):
    data = np.arange(4).astype(dtype)
    gathered = cldet.gather_nd(data, [[3], [0]])
    assert gathered.dtype == data.dtype
    assert np.array_equal(gathered, data[[3, 0]])


def test_post_ops(device):
    steps = [("scale_shift", 2, 1), ("add", [10, -100]), "relu"]
    result = cldet.gather_nd(
        [1.0, 2.0], [[1], [0]], post_ops=steps, output_type="u8", device=device
    )
    assert (result.dtype, result.tolist()) == (np.uint8, [15, 0])


def test_an_index_out_of_range(device):
    data, tuples = np.ones((2, 3), np.float32), [[0, 1], [0, 3]]
    with pytest.raises(ValueError, match=r"indices: 3 at \(1, 1\) is out of range for axis 1"):
        cldet.gather_nd(data, tuples, device=device)
    assert cldet.gather_nd(data, tuples, out_of_range="zero", device=device).tolist() == [1, 0]


def test_divide(device, rng):
    x, y = rng.normal(size=(4, 50)), rng.normal(size=50)
    result = cldet.divide(x, y, 0.25, device=device)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, x / np.maximum(y, 0.25), rtol=1e-6)
    assert cldet.divide(3, [0, 1], eps=1, guard="add", device=device).tolist() == [3, 1.5]


def test_divide_in_float16():
    x, y = np.array([0, 1, 8], np.float16), np.zeros(3, np.float16)
    assert cldet.divide(x, y, 1e-10).tolist() == [0, 16384, np.inf]
    assert cldet.divide(x, y, 1e-10, saturate=True).tolist() == [0, 16384, 65504]
    assert cldet.divide(x, y, 1e-10, output_type=np.float32).tolist() == [0, 16384, 131072]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: cldet.gather_nd([1], [[0.5]]), ValueError, "indices: expected whole"),
        (lambda: cldet.gather_nd([1], [[True]]), TypeError, "indices: expected integers"),
        (lambda: cldet.gather_nd([None], [[0]]), TypeError, "data: expected"),
        (lambda: cldet.gather_nd([1], [[0]], -1), ValueError, "batch_dims: expected at least 0"),
        (lambda: cldet.gather_nd([1], [[0]], post_ops=["relu6"]), ValueError, "got 'relu6'"),
        (lambda: cldet.gather_nd([1], [[0]], post_ops=("add", 1)), TypeError, "post_ops"),
        (lambda: cldet.divide([1, 2], [1, 2, 3], 1), ValueError, "y: expected"),
        (lambda: cldet.divide(1, 1, -1), ValueError, "eps: expected"),
        (lambda: cldet.divide(1, 1, 1, output_type=float), ValueError, "output_type"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call()
