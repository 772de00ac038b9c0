import json
from pathlib import Path

import numpy as np
import pytest
from scenes import yolov8_head

import cldet

EXAMPLES = Path(__file__).parents[2] / "tools/examples/data"


def rows_of(found):
    return np.column_stack([found.boxes, found.scores, found.classes])


def test_a_real_yolox_head(device):
    head = np.load(EXAMPLES / "yolox_head.npy")
    (found,) = cldet.detect(head, "yolox", input_size=416, photo_size=(500, 302), device=device)
    expected = np.load(EXAMPLES / "yolox_detections.npy")
    np.testing.assert_allclose(rows_of(found), expected, atol=0.002)


def load_head(folder):
    """Returns the outputs, and the keywords that go with them."""
    outputs = {}
    for part in ("head", "prototypes", "boxes", "scores", "objectness", "keypoints"):
        if (folder / f"{part}.npy").exists():
            outputs[part] = np.load(folder / f"{part}.npy")
        elif (folder / f"{part}_8.npy").exists():
            outputs[part] = [np.load(folder / f"{part}_{stride}.npy") for stride in (8, 16, 32)]
    about = json.loads((folder / "about.json").read_text())
    return outputs, {
        "input_size": about["input_size"],
        "score_threshold": about["score"],
        "iou_threshold": about.get("iou"),
        "quantization": about.get("quantization"),
        "letterbox": np.load(folder / "letterbox.npy"),
        "channels_last": folder.name.startswith("yolov8"),
        **({"normalized": True} if folder.name in ("yolov8_pose", "yolov8_seg") else {}),
    }


@pytest.mark.parametrize(
    ("name", "where"),
    [
        *((name, "host") for name in ("detr", "nanodet", "yolov8_levels", "yolov8_pose", "yunet")),
        *((name, "opencl") for name in ("yolov8_levels", "yunet")),
    ],
)
def test_real_heads(data, name, where):
    folder = data / "heads" / name
    outputs, keywords = load_head(folder)
    (found,) = cldet.detect(outputs, name.replace("_", "-"), device=where, **keywords)
    np.testing.assert_allclose(rows_of(found), np.load(folder / "expected.npy"), atol=0.002)
    if (folder / "expected_keypoints.npy").exists():
        expected = np.load(folder / "expected_keypoints.npy")
        np.testing.assert_allclose(found.keypoints, expected, atol=0.002)


@pytest.mark.parametrize("frame", ["input", "photo"])
def test_real_masks(data, frame):
    folder = data / "heads/yolov8_seg"
    outputs, keywords = load_head(folder)
    (found,) = cldet.detect(outputs, "yolov8-seg", masks=frame, **keywords)
    np.testing.assert_allclose(rows_of(found), np.load(folder / "expected.npy"), atol=0.002)
    packed = np.load(folder / f"expected_masks_{frame}.npy")
    expected = np.unpackbits(packed, axis=-1, count=found.masks.shape[-1]).astype(bool)
    shared, united = (found.masks & expected).sum(axis=(1, 2)), (found.masks | expected).sum((1, 2))
    assert (shared / united).min() >= 0.99


def segmentation_outputs():
    head = yolov8_head((4, 4, 6, 6, 0, 0.9), channels=6)
    head[0, :4, 1:] /= 80
    head[0, 5] = 1
    return [head, np.array([[[[3, -1], [3, -1]]]], np.float32)]


def test_masks_are_resized_before_they_are_cropped():
    keywords = {"input_size": (8, 8), "extra_channels": 1}
    (found,) = cldet.detect(segmentation_outputs(), "yolov8-seg", **keywords)
    expected = np.zeros((1, 8, 8), bool)
    expected[0, 1:7, 1:5] = True
    assert found.masks.dtype == bool
    assert np.array_equal(found.masks, expected)

    packed = {"packed": True}
    (found,) = cldet.detect(segmentation_outputs(), "yolov8-seg", mask_options=packed, **keywords)
    assert np.array_equal(found.masks, np.packbits(expected, axis=-1))


def test_each_image_has_masks_of_its_own_photos_size():
    outputs = [np.repeat(array, 3, axis=0) for array in segmentation_outputs()]
    outputs[0][2, 4] = 0
    sizes = [(16, 16), (24, 12), (5, 7)]
    images = cldet.detect(outputs, "yolov8-seg", input_size=8, extra_channels=1, photo_size=sizes)
    assert [found.masks.shape for found in images] == [(1, 16, 16), (1, 12, 24), (0, 7, 5)]
    assert images[0].masks[0].sum(axis=0).tolist() == [0] * 2 + [12] * 8 + [0] * 6


def test_the_forms_of_outputs():
    head = yolov8_head((50, 50, 20, 10, 3, 0.9), (51, 50, 20, 10, 3, 0.8))
    for outputs in (head, head[0], [head], {"head": head}, head.tolist(), head[0].tolist()):
        (found,) = cldet.detect(outputs, "yolov8")
        assert rows_of(found).tolist() == [[40, 45, 60, 55, np.float32(0.9), 3]]


def test_a_model_of_ones_own():
    model = {
        "input_size": (32, 32),
        "strides": [16, 32],
        "box_coding": "anchors",
        "anchor_sizes": [(10, 14), (30, 20)],
        "has_objectness": True,
    }
    levels = [np.zeros((1, 6, 2, 2), np.uint8), np.full((1, 6, 1, 1), 1, np.uint8)]
    levels[0][0, :, 1, 0] = 2, 2, 2, 2, 4, 4
    pairs = {"head": [(0.25, 0), (0.5, 0)]}
    (found,) = cldet.detect(levels, model, quantization=pairs, score_threshold=0.2)
    assert rows_of(found).tolist() == [[3, 17, 13, 31, 1, 0], [1, 6, 31, 26, 0.25, 0]]


def test_a_models_angles_stay_radians_under_a_peer_with_degrees():
    head = np.zeros((1, 6, 21504), np.float32)
    head[0, :, :2] = np.transpose([[99, 99, 80, 8, 0.9, 0], [99, 99, 80, 8, 0.8, np.pi / 2]])
    assert len(cldet.detect(head, "yolov8-obb", like="detectron2")[0].scores) == 2
    assert len(cldet.detect(head, "yolov8-obb", angles="degrees")[0].scores) == 1


def test_8_bit_prototypes_without_a_scale_warn():
    head, prototypes = segmentation_outputs()
    keywords = {"input_size": (8, 8), "extra_channels": 1}
    with pytest.warns(UserWarning, match="8-bit 'prototypes'"):
        cldet.detect([head, prototypes.astype(np.int8)], "yolov8-seg", **keywords)


def test_allowed_classes():
    head = yolov8_head((50, 50, 20, 10, 3, 0.9), (150, 50, 20, 10, 5, 0.8))
    for allowed, classes in [(None, [3, 5]), ({5}, [5]), (range(4), [3]), ([], []), (set(), [])]:
        assert cldet.detect(head, "yolov8", allowed_classes=allowed)[0].classes.tolist() == classes


def test_a_head_read_in_the_wrong_way_warns():
    head = np.load(EXAMPLES / "yolox_head.npy")
    with pytest.warns(UserWarning, match="yolox") as caught:
        cldet.detect(head, "yolov5")
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="swapped"):
        cldet.detect(yolov8_head(boxes=2100).swapaxes(1, 2), "yolov8")
    with pytest.warns(UserWarning, match=r"input_size: not given, so taken as \(640, 640\)"):
        cldet.detect(yolov8_head(boxes=2100), "yolov8", photo_size=(800, 600))
    with pytest.warns(UserWarning, match="scale"):
        cldet.detect(np.full((1, 84, 2100), 100, np.int8), "yolov8", max_total=1)


DETR = {"boxes": np.full((1, 100, 4), 0.5), "scores": np.full((1, 100, 3), -2.0)}


@pytest.mark.parametrize(
    ("outputs", "model", "keywords", "warns"),
    [
        (DETR, "detr", {}, True),
        (DETR, "detr", {"input_size": 800}, False),
        (DETR, "detr", {"photo_size": (90, 60)}, False),  # Stretching cancels the size.
        (DETR, "rt-detr", {}, False),
        (DETR, {"normalized": True, "score_coding": "logits"}, {"photo_size": (90, 60)}, True),
        (yolov8_head(boxes=2100), {"boxes_last": True}, {"photo_size": (90, 60)}, True),
        (yolov8_head(boxes=2100), {"boxes_last": True}, {}, False),
        (yolov8_head(boxes=8400), {"boxes_last": True}, {"photo_size": (90, 60)}, False),
    ],
)
def test_a_default_size_that_scales_the_results_warns(recwarn, outputs, model, keywords, warns):
    cldet.detect(outputs, model, **keywords)
    assert [str(one.message).split(":")[0] for one in recwarn] == ["input_size"] * warns
    recwarn.clear()


def test_a_slip_that_starts_late_is_found_too():
    head = yolov8_head(boxes=300)
    for _ in range(40):
        cldet.detect(head, "yolov8")
    head[0, 4:] = -9.5
    with pytest.warns(UserWarning, match="logits"):
        for _ in range(64):
            cldet.detect(head, "yolov8")


@pytest.mark.parametrize(
    ("outputs", "model", "keywords", "error", "words"),
    [
        (None, "yolov9", {}, ValueError, "model: expected one of 'yolov8', .* got 'yolov9'"),
        (None, 8, {}, TypeError, "model: expected a name"),
        (None, "yolox", {}, ValueError, "8400"),
        (None, "yolov8", {"conf": 0.5}, TypeError, "'conf'"),
        (None, "yolov8", {"photo_size": (480, 640, 3)}, TypeError, "a width and a height"),
        (None, "yolov8", {"masks": "input"}, ValueError, "'prototypes'"),
        (None, "yolov8", {"quantization": 0.5}, ValueError, "quantization: expected"),
        (None, "yolov8", {"quantization": (0.5, 3)}, ValueError, "only with int8 or uint8"),
        ({"output0": [1]}, "yolov8", {}, ValueError, "got 'output0'"),
        ({}, "yolov8", {}, ValueError, "expected"),
        (segmentation_outputs(), "yolov8", {}, ValueError, "'yolov8-seg'"),
        (segmentation_outputs(), "yolov8-seg", {"masks": "photo"}, ValueError, "photo_size"),
    ],
)
def test_errors(outputs, model, keywords, error, words):
    with pytest.raises(error, match=words):
        cldet.detect(yolov8_head() if outputs is None else outputs, model, **keywords)
