from masktween.datasets.loading import read_clip
from masktween.labels import Box, Boxed
from masktween.labels.linking import link


def at(frame, x, track="", category="car"):
    return Boxed(frame, track, category, Box(x, 0, 10, 10))


def test_objects_that_pass_each_other_keep_their_pace():
    objects = [at(frame, x) for frame in range(6) for x in (8 * frame, 44 - 8 * frame)]
    assert link(objects).tracks == ["m1", "m2"] * 6


def test_another_class_or_a_far_place_starts_a_new_track():
    assert len(set(link([at(0, 0), at(1, 0, category="dog"), at(1, 200)]).tracks)) == 3


def test_an_object_joins_a_named_track_only_where_that_has_none():
    objects = [at(0, 0, "7"), at(4, 8, "7"), at(2, 4), at(4, 9)]
    assert link(objects).tracks == ["7", "7", "7", "m1"]


def test_a_close_call_is_told():
    assert not link([at(0, 0), at(0, 30), at(2, 3)]).doubts
    (doubt,) = link([at(0, 0), at(0, 20), at(2, 9)]).doubts
    assert doubt == "frame 2: the car at 9,0 is taken for m1, but may be m2"


def test_real_cars_on_every_sixth_frame_are_linked_as_people_linked_them(reference):
    masks = read_clip(reference / "data" / "kitti_mots" / "instances_txt" / "0002.txt").masks
    masks = [mask for mask in masks if mask.frame % 6 == 0]
    tracks = link([Boxed(m.frame, "", m.category, m.rle.box()) for m in masks]).tracks
    last, right = {}, []
    for mask, track in zip(masks, tracks, strict=True):
        right += [last[mask.track] == track] if mask.track in last else []
        last[mask.track] = track
    assert sum(right) / len(right) > 0.9


def test_a_new_object_beside_a_filled_mask_does_not_take_its_place():
    assert [link([at(0, 0, "7"), at(0, x)], [(0, "7")]).tracks[1] for x in (2, 8)] == ["7", "m1"]
