import io

import cv2
import numpy as np
import pytest
from PIL import Image

from masktween import InputError, fill
from masktween.datasets.loading import read_clip
from tests.making import decode, rectangle, texture, write_frames

GREY, COLOURS = [255], [(255, 0, 0), (128, 0, 0), (30, 200, 255)]


def discs(colours, shift=0, edge=cv2.LINE_8):
    picture = np.zeros((48, 64, *np.shape(colours[0])), np.uint8)
    for number, colour in enumerate(colours):
        cv2.circle(picture, (11 + 19 * number + shift, 20), 8, colour, -1, edge)
    return picture


def through_jpeg(picture):
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=80)
    return np.asarray(Image.open(file))


@pytest.mark.parametrize("colours", [GREY, [90, 255], COLOURS], ids=["white", "greys", "colours"])
@pytest.mark.parametrize("soften", ["blur", "jpg", "jpeg as png"])
def test_soft_edges_make_no_phantom_objects(tmp_path, colours, soften):
    for frame in range(2):
        picture = discs(colours, frame)
        picture = cv2.GaussianBlur(picture, (3, 3), 0.8) if soften == "blur" else picture
        picture = through_jpeg(picture) if soften == "jpeg as png" else picture
        Image.fromarray(picture).save(tmp_path / f"{frame}.{'jpg' if soften == 'jpg' else 'png'}")
    tracks = sorted(read_clip(tmp_path).tracks().values(), key=lambda own: own[0].rle.box())
    assert [len(own) for own in tracks] == [2] * len(colours)
    for number, (first, _) in enumerate(tracks):
        ours, true = decode(first.rle), discs([n == number for n in range(3)]) > 0
        assert (ours & true).sum() / (ours | true).sum() > 0.8


@pytest.mark.parametrize("colours", [[200, 100], [(128, 0, 0), (64, 0, 0)]])
def test_an_object_of_one_pixel_is_no_phantom(tmp_path, colours):
    picture = discs(colours[:1])
    picture[40, 50] = colours[1]
    Image.fromarray(picture).save(tmp_path / "0.png")
    assert sorted(mask.rle.area() for mask in read_clip(tmp_path).masks) == [1, 197]


def test_a_mask_drawn_in_alpha_alone_is_found(tmp_path):
    rgba = np.zeros((48, 64, 4), np.uint8)
    rgba[..., 3] = 255 * rectangle(3, 4, 5, 6)
    Image.fromarray(rgba).save(tmp_path / "0.png")
    assert [(mask.track, mask.rle.area()) for mask in read_clip(tmp_path).masks] == [("1", 30)]


def test_a_photograph_is_no_mask(tmp_path):
    Image.fromarray(texture(96, 96, (120, 100, 90), 0)).save(tmp_path / "0.jpg")
    with pytest.raises(InputError, match=r"0\.jpg: it looks like a photograph"):
        read_clip(tmp_path)


@pytest.mark.parametrize(
    ("colours", "mode"),
    [
        (GREY, "L"),
        ([1, 2], "L"),
        (COLOURS, "RGB"),
        ([(255,) * 3, COLOURS[2]], "RGB"),
        ([3, 9], "P"),
    ],
)
def test_the_output_is_of_the_inputs_kind_and_keyframes_keep_their_bytes(tmp_path, colours, mode):
    (keys := tmp_path / "keys").mkdir()
    for frame in 0, 2:
        image = Image.fromarray(discs(colours, frame))
        if mode == "P":
            image.putpalette(bytes(range(255, -1, -1)) * 3)
        image.save(keys / f"{frame:06}.png", compress_level=1)
    fill(write_frames(tmp_path / "frames", range(4)), keys, tmp_path / "out", model="interpolate")
    new = Image.open(tmp_path / "out" / "000001.png")
    assert (new.mode, new.getpalette()) == (mode, image.getpalette())
    assert np.array_equal(new, discs(colours, 1))
    assert (tmp_path / "out" / "000002.png").read_bytes() == (keys / "000002.png").read_bytes()
    assert not np.any(Image.open(tmp_path / "out" / "000003.png"))


def test_a_palette_mask_that_an_editor_saved_as_rgb_keeps_its_id(tmp_path):
    image = Image.fromarray(discs([2]))
    image.putpalette([0, 0, 0, 9, 9, 9, 236, 95, 103])
    image.save(tmp_path / "0.png")
    image.convert("RGB").save(tmp_path / "1.png")
    assert [mask.key for mask in read_clip(tmp_path).masks] == [(0, "2"), (1, "2")]


@pytest.mark.parametrize(
    ("values", "mode", "tracks", "ignored"),
    [([2, 255], "P", ["2"], 1), ([1, 255], "L", ["1"], 1), ([128, 255], "L", ["1", "128"], 0)],
)
def test_255_is_void_among_ids_and_an_object_among_greys(tmp_path, values, mode, tracks, ignored):
    image = Image.fromarray(discs(values))
    if mode == "P":
        image.putpalette(bytes(range(256)) * 3)
    image.save(tmp_path / "0.png")
    clip = read_clip(tmp_path)
    assert (sorted(clip.tracks()), len(clip.ignored)) == (tracks, ignored)
