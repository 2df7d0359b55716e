import numpy as np
import pytest
from PIL import ExifTags, Image

from masktween.errors import InputError
from masktween.formats import images
from masktween.formats.frames import Frames

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8))


def test_frames_are_ordered_by_the_last_number_in_their_names(tmp_path):
    for name in "2.jpg", "10.png", "cam3_frame_000012.JPG":
        NOISE.save(tmp_path / name)
    for name in ".DS_Store", "Thumbs.db", "._2.jpg", "notes1.txt":
        (tmp_path / name).write_text("litter")
    assert Frames.open(tmp_path).numbers == [2, 10, 12]


def test_two_images_of_one_number_are_refused(tmp_path):
    NOISE.save(tmp_path / "1.png")
    NOISE.save(tmp_path / "01.jpg")
    with pytest.raises(InputError, match="both frame 1"):
        Frames.open(tmp_path)


@pytest.mark.parametrize("name", ["0.jpg", "0.png"])
def test_a_photo_is_turned_as_a_viewer_shows_it(tmp_path, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    NOISE.save(tmp_path / name, exif=exif)
    frames = Frames.open(tmp_path)
    assert frames.size(0) == frames[0].shape[:2] == (60, 40)


@pytest.mark.parametrize("name", ["0.jpg", "0.png"])
def test_a_truncated_image_is_named(tmp_path, name):
    NOISE.save(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1200])
    with pytest.raises(InputError, match=name):
        Frames.open(tmp_path)[0]


def test_16_bit_grey_keeps_its_tones(tmp_path):
    Image.fromarray(np.full((4, 4), 0x4000, np.uint16)).save(tmp_path / "0.png")
    assert Frames.open(tmp_path)[0][0, 0].tolist() == [64, 64, 64]


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path):
    Image.new("1", (10_000, 8_001)).save(tmp_path / "0.png")
    with pytest.raises(InputError, match="limit"):
        images.image_size(tmp_path / "0.png")
