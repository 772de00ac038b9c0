"""`cldet masks` against NumPy's matrix product."""

import numpy as np
import pytest


@pytest.fixture
def scene(cldet):
    """One image without a batch axis. Whole numbers keep every sum exact."""
    if "  masks " not in cldet.run("--help").stdout:
        pytest.skip("the command was built without CLBlast")
    random = np.random.default_rng(1)
    return {
        "prototypes": random.integers(-3, 4, (5, 12, 16)),
        "coefficients": random.integers(-3, 4, (9, 5)),
        "indices": np.array([7, 2, 2]),
        "boxes": np.float32([[8, 4, 40, 16], [0, 0, 64, 24], [0, 0, 64, 24]]),
    }


def test_masks_are_cropped_products(cldet, scene):
    masks = cldet("masks", **scene, count=np.array([2]), threshold=0.8, scale_y=0.5)["masks"]
    logits = np.tensordot(scene["coefficients"][scene["indices"]], scene["prototypes"], 1)
    inside = np.zeros(logits.shape, bool)
    inside[0, 2:8, 2:10] = inside[1] = True
    assert masks.dtype == np.uint8
    assert np.array_equal(masks, [inside & (1 / (1 + np.exp(-logits)) > 0.8)])


def test_mismatched_coefficients_are_refused(cldet, scene):
    scene["coefficients"] = np.zeros((9, 4))
    assert "coefficients: expected shape [1,9,5]" in cldet.refuses("masks", **scene)
