from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from masktween.labels import Clip
from masktween.metrics.judging import objections
from masktween.metrics.track_tables import compare, summaries
from masktween.metrics.tracks import COLUMNS, MEASURES, track_rows
from masktween.settings import GateSettings
from tests.making import HEIGHT, WIDTH, mask


def table(pairs, model="candidate"):
    rows = [
        {"split": "val", "model": model, "clip": str(at), **row}
        for at, pair in enumerate(pairs)
        for row in track_rows(*pair)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def measured(pairs):
    found = summaries(table(pairs))["val"]["candidate"]["all"]
    return [found[name] for name in MEASURES]


def scene(rng):
    boxes = [(*rng.integers(2, 25, 2), *rng.integers(8, 20, 2)) for _ in range(rng.integers(1, 5))]
    true = [mask(0, *box, str(n), str(rng.integers(1, 3))) for n, box in enumerate(boxes)]
    proposed = [
        mask(
            0,
            *(boxes[at] + rng.integers(-2, 3, 4) * rng.integers(2)),
            str(n),
            category,
            confidence=rng.random(),
        )
        for n, at in enumerate(rng.integers(len(boxes), size=rng.integers(1, 30)))
        for category in [true[at].category if rng.random() < 0.8 else str(rng.integers(1, 4))]
    ]
    return Clip(tuple(proposed)), Clip(tuple(true), (mask(0, 0, 0, 22, HEIGHT),) * rng.integers(2))


def coco(clips):
    objects = [
        (at, one, category, one in clip.ignored)
        for at, clip in enumerate(clips)
        for one in clip.masks + clip.ignored
        for category in ((1, 2, 3) if one in clip.ignored else [int(one.category)])
    ]
    held = COCO()
    held.dataset = {
        "images": [{"id": n, "height": HEIGHT, "width": WIDTH} for n in range(len(clips))],
        "categories": [{"id": n} for n in (1, 2, 3)],
        "annotations": [
            {"id": n, "image_id": at, "category_id": category, "iscrowd": int(is_crowd)}
            | {"segmentation": one.rle.to_coco(), "area": one.rle.area(), "score": one.confidence}
            for n, (at, one, category, is_crowd) in enumerate(objects, 1)
        ],
    }
    held.createIndex()
    return held


@pytest.mark.parametrize("seed", range(4))
def test_on_videos_of_one_frame_it_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    pairs = [scene(rng) for _ in range(12)]
    proposed, true = map(coco, zip(*pairs, strict=True))
    theirs = COCOeval(true, proposed, "segm")
    for step in theirs.evaluate, theirs.accumulate, theirs.summarize:
        step()
    assert measured(pairs) == pytest.approx(100 * theirs.stats[[0, 1, 2, 6, 7]])


def test_overlap_is_summed_over_frames_and_an_absent_frame_is_empty():
    true = Clip((mask(0, w=30), mask(1, w=9), mask(2, w=1)))
    found = Clip((mask(0, w=30), mask(3, w=1)))  # 30 of 41
    assert measured([(found, true)]) == pytest.approx([50, 100, 0, 50, 50])


def test_the_gate_wants_a_gain_in_ap_over_enough_clips():
    true = Clip((mask(0),))
    near = Clip((replace(mask(0, x=12), confidence=0.9),))

    def reasons(clips, ours, theirs):
        scores = pd.concat([table([(ours, true)] * clips), table([(theirs, true)] * clips, "old")])
        return list(objections(compare(scores, ["old"], GateSettings(), 0), GateSettings()))

    assert not reasons(20, true, near)
    assert "does not beat old" in reasons(20, near, near)[0]
    assert "too little evidence" in reasons(19, true, near)[0]


def test_a_summary_counts_the_true_tracks():
    true = Clip((mask(0), mask(0, track="1002", x=40)))
    found = summaries(table([(Clip((mask(0),)), true)] * 3))["val"]["candidate"]["all"]
    assert (found["clips"], found["tracks"], found["AR10"]) == (3, 6, 50)
