"""A size past a limit is refused before anything of that size is allocated."""

import pytest

pytest.importorskip("resource")

# The arrays repeat one element. Any that became dense would need more than the process may have.
PROGRAM = """
import resource, numpy as np, cldet
from cldet import *
def huge(*shape, dtype=float):
    return np.broadcast_to(np.ones((), dtype), shape)
N = 2**26 + 1
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
for device in ("host", "opencl", "auto"):
    configure(device=device)
    for T in (np.float32, np.float64):
        try:
            {call}
        except ValueError as error:
            print(error)
"""

CALLS = {
    "nms(huge(N, 4, dtype=T), huge(N), 0.5)": "at most 67108864 an image",
    "batched_nms(huge(N, 4, dtype=T), huge(N), huge(N, dtype=int), 0.5)": "at most 67108864",
    "merge(huge(N, 4, dtype=T), huge(N), huge(N))": "at most 67108864",
    "multiclass_nms(huge(9000, 4), huge(65536, 9000, dtype=T))": "as many classes",
    "multiclass_nms(huge(65536, 900, 4, dtype=T), huge(65536, 900))": "at most 65535 images",
    "multiclass_nms(huge(2**20, 4), huge(2049, 2**20, dtype=T))": "at most 2^31 an image",
    "detect(huge(1, 6, N, dtype=T), 'yolov8')": "at most 67108864",
    "detect(huge(65536, 84, 100, dtype=T), 'yolov8')": "at most 65535 images",
    "divide(huge(2**16, 2**16 + 1, dtype=T), 1, 1)": "elements, got",
    "divide(huge(2**17, 1, dtype=T), huge(2**16), 1)": "elements, got",
    "gather_nd(huge(1, 2**16, dtype=T), np.zeros((2**17, 1), int))": "elements, got",
}


@pytest.mark.parametrize("call", CALLS)
def test_too_much_is_refused_at_once(script, call):
    lines = script(PROGRAM.format(call=call), OPENBLAS_NUM_THREADS="1").splitlines()
    assert [CALLS[call] in line for line in lines] == [True] * 6, lines
