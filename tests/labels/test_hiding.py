from masktween.labels import Clip
from masktween.labels.hiding import hide
from tests.making import mask


def test_a_track_keeps_its_ends_and_every_nth_frame():
    long = [mask(frame) for frame in range(8)]
    short = [mask(frame, x=40, track="1002") for frame in (1, 2, 4, 5)]
    task = hide(Clip((*long, *short)), every=3)
    assert [one.key for one in task.hidden] == [(frame, "1001") for frame in (1, 2, 4, 5)]
    assert len(task.keyframes.masks) == 8


def test_sparse_labels_count_by_labelled_frame():
    task = hide(Clip(tuple(mask(frame) for frame in (0, 10, 20, 30, 40))), every=2)
    assert [one.frame for one in task.hidden] == [10, 30]
