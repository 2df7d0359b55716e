from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from masktween import InputError, convert
from masktween.datasets.loading import load, read_clip
from masktween.datasets.saving import write_clip
from masktween.formats.catalog import FORMATS
from masktween.labels import Box, Boxed, Clip, Mask
from masktween.provenance.ledger import ledger_path
from tests.making import decode, encode, mask, output_for, pixels_of, rectangle

TRACKS = [("1001", "car"), ("7", "dog"), ("=1+1", '<script>&"é'), ("70000", "two\nlines")]
FLAT = [name for name, kind in FORMATS.items() if kind.is_flat]


@st.composite
def clips(draw):
    """Noise has holes, parts, single pixels and cut edges; a plain array fills the frame."""
    size = draw(st.integers(1, 9)), draw(st.integers(1, 9))
    maps = arrays(np.uint8, size, elements=st.integers(0, len(TRACKS) + 1))
    frames = draw(st.dictionaries(st.integers(0, 40), maps, min_size=1, max_size=3))
    masks = [
        Mask(frame, *names, encode(ids == value), *draw(st.sampled_from([(), ("tween/1", 0.5)])))
        for frame, ids in frames.items()
        for value, names in enumerate([*TRACKS, ("10000", "ignore")], 1)
        if (ids == value).any()
    ]
    return Clip(*(tuple(m for m in masks if (m.category == "ignore") == one) for one in (0, 1)))


@pytest.mark.parametrize("first", FORMATS)
@settings(max_examples=12)
@given(clips().filter(lambda clip: clip.masks), st.permutations(list(FORMATS)))
def test_a_chain_of_every_format_keeps_pixels_ids_and_origins(tmp_path_factory, first, clip, chain):
    folder = tmp_path_factory.mktemp("chain")
    write_clip(path := output_for(folder, first), clip, first)
    for number, format in enumerate(chain):
        convert(path, path := output_for(folder, format, str(number)), format=format)
        found = read_clip(path)
        assert set(found.masks) == set(clip.masks), format
        assert {(m.frame, m.rle) for m in found.ignored} == {(m.frame, m.rle) for m in clip.ignored}


@pytest.mark.parametrize("format", FORMATS)
def test_pixels_and_tracks_need_no_file_beside_the_output(tmp_path, format):
    ring = Mask(3, "1002", "car", encode(rectangle(30, 5, 20, 20) & ~rectangle(35, 10, 5, 5)))
    write_clip(out := output_for(tmp_path, format), Clip((mask(0), mask(3), ring)), format)
    ledger_path(out).unlink()
    tracks = {tuple((m.frame, m.rle) for m in own) for own in read_clip(out).tracks().values()}
    assert tracks == {((0, mask(0).rle), (3, mask(3).rle)), ((3, ring.rle),)}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("layer", "left"), [(1, 400 - 25), (-1, 400)])
def test_overlaps_stay_or_z_order_decides_and_the_loss_is_told(tmp_path, format, layer, left):
    bottle = mask(0, w=20, h=20)
    liquid = mask(0, x=12, y=12, w=5, h=5, track="1002", layer=layer)
    notes = write_clip(out := output_for(tmp_path, format), Clip((bottle, liquid)), format)
    areas = {one.track: one.rle.area() for one in read_clip(out).masks}
    if format in FLAT:
        assert areas == {"1001": left} | ({"1002": 25} if layer > 0 else {})
        assert "25 pixels of drawn masks" in notes[0]
    else:
        assert areas == {"1001": 400, "1002": 25}


def crowd(count):
    dots = (mask(0, x=n % 64, y=n // 64, w=1, h=1, track=str(n + 1)) for n in range(count))
    return Clip(tuple(dots))


@pytest.mark.parametrize("format", FORMATS)
def test_300_objects_are_kept_or_refused(tmp_path, format):
    out = output_for(tmp_path, format)
    if format == "davis":
        with pytest.raises(InputError, match="ids for 254 objects"):
            write_clip(out, crowd(300), format)
        assert not list(tmp_path.iterdir())
    else:
        write_clip(out, crowd(300), format)
        assert pixels_of(read_clip(out)) == pixels_of(crowd(300))


def test_more_than_a_thousand_of_a_class_do_not_run_into_the_next(tmp_path):
    with pytest.raises(InputError, match="1,000 objects of a class"):
        write_clip(tmp_path / "out", crowd(1001), "mots-png")


def test_a_renamed_id_is_told_and_fits_its_class(tmp_path):
    (note,) = write_clip(tmp_path / "out.txt", Clip((mask(0, track="7", category="pedestrian"),)))
    assert (tmp_path / "out.txt").read_text().startswith("0 2007 2 ")
    assert "pedestrian 7 became pedestrian 2007" in note


@pytest.mark.parametrize("format", FORMATS)
def test_boxes_are_carried_or_their_loss_is_told(tmp_path, format):
    boxes = (Boxed(1, "1001", "car", Box(1.5, 2, 30, 4)),)
    notes = write_clip(out := output_for(tmp_path, format), Clip((mask(0),), boxes=boxes), format)
    assert "1 boxes" in notes[0] if format in FLAT else read_clip(out).boxes == boxes


@pytest.mark.parametrize("format", FORMATS)
def test_a_data_set_keeps_its_clips_apart(tmp_path, format):
    clips = {"a": Clip((mask(0), mask(2))), "b": Clip((mask(0, x=30),))}
    for name, clip in clips.items():
        write_clip(tmp_path / "set" / f"{name}.txt", clip)
    out = output_for(tmp_path, format) if FORMATS[format].holds_many else tmp_path / "out"
    convert(tmp_path / "set", out, format=format)
    convert(out, tmp_path / "back", format="mots")
    for path in out, tmp_path / "back":
        found = {clip.name: pixels_of(clip) for clip in load(path).clips}
        assert found == {name: pixels_of(clip) for name, clip in clips.items()}


def test_a_clips_name_cannot_lead_out_of_the_output(tmp_path):
    write_clip(tmp_path / "a.json", replace(Clip((mask(0),)), name="../../../escape"))
    convert(tmp_path / "a.json", tmp_path / "deep" / "out", format="mots")
    (written,) = tmp_path.parent.rglob("escape.txt")
    assert written.is_relative_to(tmp_path / "deep" / "out")
    assert decode(read_clip(written).masks[0].rle).sum() == 96
