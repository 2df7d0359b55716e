import numpy as np
import pandas as pd
import pytest

from masktween.metrics.comparison import bootstrap, units
from masktween.metrics.judging import compare, objections
from masktween.settings import GateSettings

RULES = GateSettings()


def table(gain, tracks=40, frames=6, spread=1.0):
    """A rival, and a candidate that is `gain(track)` better. Every fourth track is small."""
    random = np.random.default_rng(0)
    rows = []
    for track in range(tracks):
        luck = spread * (-1) ** track
        for frame in range(1, 2 * frames, 2):
            size = "large" if track % 4 else "small"
            row = {"clip": "a", "track": str(track), "frame": frame, "keyframe": frame - 1}
            row |= {"size": size, "gap": "2 frames", "category": "car"}
            base = random.uniform(70, 85)
            for model, merit in ("rival", base), ("candidate", base + gain(track) + luck):
                rows.append(row | {"model": model, "J": merit, "F": merit})
    return pd.DataFrame(rows)


def reasons(scores):
    return list(objections(compare(scores, ["rival"], RULES, seed=0), RULES))


def test_a_better_model_passes():
    assert reasons(table(lambda _: 1)) == []


@pytest.mark.parametrize(
    ("gain", "spread"), [(-1, 1), (0, 0), (0, 1), (0.2, 1)], ids=["worse", "same", "equal", "lucky"]
)
def test_a_model_that_is_not_surely_better_is_refused(gain, spread):
    assert "does not beat rival" in reasons(table(lambda _: gain, spread=spread))[0]


def test_a_gain_overall_does_not_excuse_a_clear_loss_on_a_slice():
    (reason,) = reasons(table(lambda track: 6 if track % 4 else -4))
    assert "clearly worse than rival on size small" in reason


def test_a_slice_whose_interval_reaches_the_tolerance_does_not_block():
    def gain(track):
        return 6 if track % 4 else -1.5 + 3 * (-1) ** (track // 4)

    assert reasons(table(gain, spread=0)) == []


@pytest.mark.parametrize(("tracks", "enough"), [(19, False), (20, True)])
def test_evidence_is_counted_in_tracks(tracks, enough):
    found = reasons(table(lambda _: 10, tracks=tracks))
    assert found == [] if enough else "too little evidence" in found[0]


def test_a_few_long_tracks_are_cut_into_blocks_of_time():
    assert reasons(table(lambda _: 10, tracks=2, frames=50)) == []


def test_blocks_share_no_gap():
    frames = [frame for frame in range(72) if frame % 6]
    masks = pd.DataFrame({"clip": "a", "track": "1", "keyframe": [f - f % 6 for f in frames]})
    unit = units(masks, wanted=20)
    assert unit.nunique() == 2
    assert (unit.groupby(masks["keyframe"]).nunique() == 1).all()


def test_a_missing_mask_scores_0():
    scores = table(lambda _: 2)
    kept = (scores["model"] == "rival") | (scores["frame"] > 1)
    assert "does not beat rival" in reasons(scores[kept])[0]


def test_the_bound_is_one_sided_and_seeded():
    differences = pd.Series(np.random.default_rng(0).normal(size=400))
    found = bootstrap(differences, pd.Series(range(400)), 0.95, seed=1)
    assert found.mean - found.lower == pytest.approx(1.645 * differences.sem(), rel=0.06)
    assert found == bootstrap(differences, pd.Series(range(400)), 0.95, seed=1)


def test_the_margin_is_in_points_of_the_mean_of_j_and_f():
    scores = table(lambda _: 1, spread=0)
    scores.loc[scores["model"] == "candidate", "F"] += 2
    assert compare(scores, ["rival"], RULES, seed=0)[0].mean == pytest.approx(2)


@pytest.mark.parametrize(("ratio", "count"), [(0.5, 0), (2, 0), (2.1, 1)])
def test_a_candidate_may_take_twice_as_long_as_the_champion(ratio, count):
    found = compare(table(lambda _: 1), ["rival"], RULES, seed=0)
    assert len(list(objections(found, RULES, ratio))) == count


@pytest.mark.parametrize(("small", "count"), [(4, 0), (5, 1)])
def test_a_slice_blocks_from_five_tracks_on(small, count):
    scores = table(lambda track: -4 if track < small else 6)
    scores["size"] = np.where(scores["track"].astype(int) < small, "small", "large")
    assert len(reasons(scores)) == count


@pytest.mark.parametrize(("tracks", "count"), [(19, 38), (20, 20)])
def test_tracks_stay_whole_where_there_are_enough(tracks, count):
    assert units(table(lambda _: 0, tracks, frames=10), wanted=20).nunique() == count
