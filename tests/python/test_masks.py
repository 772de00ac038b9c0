"""The forms of masks, against each other, pycocotools and OpenCV."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scenes import blobs, load_head, segmentation_rows

import cldet


def with_masks(frames, boxes=None, scores=None, **fields):
    count = len(frames)
    boxes = np.zeros((count, 4)) if boxes is None else np.float32(boxes)
    scores = np.ones(count) if scores is None else np.float32(scores)
    numbers = np.arange(count)
    return cldet.Detections(boxes, scores, 0 * numbers, numbers, masks=np.array(frames), **fields)


def check_forms(found):
    coco = pytest.importorskip("pycocotools.mask")
    cv2 = pytest.importorskip("cv2")
    forms = found.mask_crops, found.mask_areas, found.rle(), found.polygons(), found.masks
    for (x, y, crop), area, code, polygons, frame in zip(*forms, strict=True):
        assert np.array_equal(frame[y : y + crop.shape[0], x : x + crop.shape[1]], crop)
        assert area == crop.sum() == frame.sum()
        theirs = coco.encode(np.asfortranarray(frame))
        assert code == {"size": theirs["size"], "counts": theirs["counts"].decode()}
        borders, _ = cv2.findContours(np.uint8(frame), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        assert [one.tolist() for one in polygons] == [one[:, 0].tolist() for one in borders[::-1]]


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (9, 1), (8, 8), (64, 5), (65, 40), (131, 77)])
def test_the_forms_of_seeded_masks_agree(rng, size):
    noise = rng.uniform(size=(41, *size[::-1])) < np.linspace(0, 1, 41)[:, None, None]
    rings = np.sin(9 * blobs(rng, 8, *size, cell=30)) > 0
    check_forms(with_masks([*noise, *(blobs(rng, 8, *size) > 0), *rings]))


@pytest.mark.parametrize("photo", [(333, 250), (50, 61)])
def test_the_forms_of_a_detectors_masks_agree(rng, photo):
    outputs = segmentation_rows(rng, 60, 128)
    outputs[0][0, 0, :4], outputs[0][0, 1, 6:] = (-9, -9, 200, 200), 0
    (found,) = cldet.detect(outputs, "yolo26-seg", photo_size=photo)
    assert found.mask_crops[0][2].shape == photo[::-1]
    assert found.mask_areas.min() == 0
    check_forms(found)


def test_the_forms_of_real_masks_agree(data):
    outputs, keywords = load_head(data / "heads/yolov8_seg")
    check_forms(cldet.detect(outputs, "yolov8-seg", **keywords)[0])


@pytest.mark.parametrize(("count", "longest"), [(4, 40), (100, 200)], ids=["weighed", "copied"])
def test_masks_outlive_the_outputs_and_follow_selections(rng, count, longest):
    outputs = segmentation_rows(rng, count, 128, longest)
    detector = cldet.Detector("yolo26-seg", photo_size=(300, 300))
    expected = detector(outputs)[0].masks
    (found,) = detector(outputs)
    for array in outputs:
        array.fill(np.nan)
    with ThreadPoolExecutor(3) as pool:
        selections = [slice(None, None, -2), found.scores > 0.5, [2, 0, 2], []]
        for chosen, frames in zip(
            selections, pool.map(lambda s: found[s].masks, selections), strict=True
        ):
            assert np.array_equal(frames, expected[chosen])
    for same in (found, found.numpy(), copy.deepcopy(found), pickle.loads(pickle.dumps(found))):
        assert np.array_equal(same.masks, expected)
    assert found.masks is found.masks
    found.masks[1] = False
    assert not found[1].masks.any()
    found.masks = ~expected
    assert found[1].mask_areas == (~expected[1]).sum()


def test_many_masks_of_a_large_photo_take_the_memory_of_their_boxes(script):
    pytest.importorskip("resource")
    grown = script("""
        import resource, sys
        import numpy as np, cldet, scenes
        outputs = scenes.segmentation_rows(np.random.default_rng(1), 177, longest=60)
        peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        before = peak()
        (found,) = cldet.detect(outputs, "yolo26-seg", photo_size=(4032, 3024), clip=False)
        assert len(found.mask_crops) == len(found.to_coco(1)) == len(found.polygons()) == 177
        assert found.mask_areas.sum() > 1e6
        print((peak() - before) >> (20 if sys.platform == "darwin" else 10))
    """)
    assert int(grown) < 100  # MiB. The frames would take 2,058.


def test_masks_for_boxes_chosen_elsewhere(rng):
    rows, prototypes = segmentation_rows(rng, 20, 128)
    for photo in ({}, {"photo_size": (301, 203)}):
        (found,) = cldet.detect([rows, prototypes], "yolo26-seg", **photo)
        again = cldet.masks(prototypes, rows[0, found.indices, 6:], found.boxes, **photo)
        assert again.rle() == found.rle()
        assert np.array_equal(again.boxes, found.boxes)
    assert cldet.masks(prototypes[0], [], [], input_size=64).masks.shape == (0, 64, 64)
    with pytest.raises(ValueError, match=r"coefficients: expected shape \[1,32\]"):
        cldet.masks(prototypes, np.ones((2, 32)), [[0, 0, 9, 9]])
    ones, box = np.ones((1, 32)), [[0, 0, 9, 9]]
    for integer in (np.int8, np.uint8, np.int16):
        with pytest.raises(ValueError, match="prototype_quantization"):
            cldet.masks(integer(prototypes > 0), ones, box)
        with pytest.raises(ValueError, match="coefficient_quantization"):
            cldet.masks(prototypes, integer(ones), box)
        stated = cldet.masks(prototypes, integer(ones), box, coefficient_quantization=(1, 0))
        assert stated.rle() == cldet.masks(prototypes, ones, box).rle()
    with pytest.raises(ValueError, match="size: expected sides from 1 to 65535"):
        cldet.masks(prototypes, [], [], photo_size=(70000, 9))


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_pycocotools_evaluates_the_rows_as_they_are(rng, kind):
    coco = pytest.importorskip("pycocotools.coco")
    (found,) = cldet.detect(segmentation_rows(rng, 9, 256), "yolo26-seg", photo_size=(400, 400))
    found = found[found.mask_areas > 0]
    found.keypoints = rng.uniform(1, 400, (len(found), 17, 2))
    truth = coco.COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": 5, "width": 400, "height": 400}],
        "categories": [{"id": one} for one in (1, 2, 3)],
        "annotations": [
            {
                "id": i + 1,
                "image_id": 5,
                "category_id": int(found.classes[i]) + 1,
                "iscrowd": 0,
                "area": 2000,
                "bbox": [*box[:2], *(box[2:] - box[:2])],
                "segmentation": coco.maskUtils.encode(np.asfortranarray(found.masks[i])),
                "keypoints": np.column_stack([found.keypoints[i], [2] * 17]).ravel().tolist(),
                "num_keypoints": 17,
            }
            for i, box in enumerate(found.boxes)
        ],
    }
    truth.createIndex()
    rows = json.loads(json.dumps(found.to_coco(np.int64(5), "coco")))
    assert rows == found.to_coco(5, {0: 1, 1: 2, 2: 3}) == found.to_coco(5, range(1, 4))
    evaluation = pytest.importorskip("pycocotools.cocoeval").COCOeval(
        truth, truth.loadRes(rows), kind
    )
    for step in (evaluation.evaluate, evaluation.accumulate, evaluation.summarize):
        step()
    assert evaluation.stats[0] == pytest.approx(1)


def test_what_coco_cannot_hold_is_refused(rng):
    for name in ("center", "corner_size"):
        (found,) = cldet.multiclass_nms([[1, 2, 5, 8]], [0.5], classes=[79], output_format=name)
        assert [found.to_coco("a", "coco")[0][key] for key in ("bbox", "category_id")] == [
            [1, 2, 4, 6],
            90,
        ]
    for ids in ([1], {0: 1}, [], "voc"):
        with pytest.raises(ValueError, match="category_ids"):
            found.to_coco(1, ids)
    with pytest.raises(ValueError, match="segmentation model"):
        found.rle()
    with pytest.raises(ValueError, match="upright"):
        cldet.multiclass_nms([[1, 2, 5, 8, 0]], [0.5], box_format="rotated")[0].to_coco(1)
    outputs = segmentation_rows(rng, 3, 64)
    (found,) = cldet.detect(outputs, "yolo26-seg", photo_size=(99, 99), masks="input")
    for use in (lambda: found[:2].to_coco(1), lambda: cldet.merge([(found, (0, 0))])):
        with pytest.raises(ValueError, match="pixels of their boxes"):
            use()


def test_tiles_unite_the_masks_of_merged_members(rng):
    left, right = rng.uniform(size=(2, 2, 20, 30)) < 0.5
    points = np.ones((2, 1, 3))
    tiles = [
        (with_masks(left, [[20, 0, 30, 9], [0, 0, 5, 5]], [0.8, 0.5], keypoints=points), (0, 0)),
        (
            with_masks(right, [[0, 0, 19, 9], [9, 12, 15, 19]], [0.9, 0.6], keypoints=points),
            (21, 1),
        ),
    ]
    whole = np.zeros((4, 21, 51), bool)
    whole[:2, :20, :30], whole[2:, 1:, 21:] = left, right
    found = cldet.merge(tiles)
    assert found.indices.tolist() == [2, 3, 1]
    assert found.boxes[0].tolist() == [20, 0, 40, 10]
    assert found.keypoints[:, 0].tolist() == [[22, 2, 1], [22, 2, 1], [1, 1, 1]]
    assert found.owners is None
    assert np.array_equal(found.masks, [whole[0] | whole[2], whole[3], whole[1]])
    check_forms(found)
    assert np.array_equal(cldet.merge(tiles, merge="none").masks, whole[[2, 3, 1]])
    assert cldet.merge([(tiles[0][0][:0], (0, 0))], photo_size=(40, 50)).masks.shape == (0, 50, 40)

    with pytest.raises(ValueError, match="whole pixels"):
        cldet.merge([(found, (0.5, 0))])
    with pytest.raises(ValueError, match="as in the first"):
        cldet.merge([*tiles, (with_masks(left), (0, 0))])
    with pytest.raises(TypeError, match="an origin for each tile"):
        cldet.merge([found])


def test_oriented_boxes_merge(device):
    boxes = np.float32([[500, 300, 80, 20, 30], [534.641, 320, 120, 20, 30]])
    options = {"angles": "degrees", "device": device}
    tiles = [
        (cldet.Detections(box[None] - [x, 0, 0, 0, 0], [score], [0], [0]), (x, 0))
        for box, score, x in zip(boxes, (0.9, 0.8), (0, 400), strict=True)
    ]
    for found in (
        cldet.merge(boxes, [0.9, 0.8], box_format="rotated", **options),
        cldet.merge(tiles, **options),
    ):
        assert np.allclose(found.boxes, [[525.98, 315, 140, 20, 30]], atol=0.01)
