import io
import shlex
import shutil

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from masktween import fill
from masktween.datasets.loading import read_clip
from masktween.datasets.saving import write_clip
from masktween.labels import Clip, Mask
from tests.making import encode, mask, rectangle, write_frames

EVIL = "<script>window.hacked=1</script>'$(x)"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def filled(tmp_path):
    """Two clips of 60 frames. The second track changes shape, and so is unsure, after frame 50."""
    steady = [mask(frame, y=2) for frame in (0, 59)]
    unsure = [mask(f, y=30, track=EVIL, category=EVIL) for f in (0, 50)]
    unsure.append(Mask(59, EVIL, EVIL, encode(rectangle(10, 30, 12, 8) & ~rectangle(12, 30, 8, 6))))
    for name in "a", "b":
        write_clip(tmp_path / "keys" / f"{name}.xml", Clip((*steady, *unsure)))
        write_frames(tmp_path / "frames" / name, range(60))
    shown = {"review": tmp_path / "review", "overlay": tmp_path / "overlay.mp4"}
    for _ in range(2):  # an earlier review is replaced
        fill(tmp_path / "frames", tmp_path / "keys", tmp_path / "out", model="interpolate", **shown)
    return tmp_path


def colour_at(page, x, y):
    """Of the frame's pixel, as the screen shows it."""
    box = page.locator("#view").bounding_box()
    scale = min(box["width"] / 64, box["height"] / 48)
    left, top = (
        box["x"] + box["width"] / 2 + (x - 32) * scale,
        box["y"] + box["height"] / 2 + (y - 24) * scale,
    )
    shot = page.screenshot(clip={"x": left, "y": top, "width": 2, "height": 2})
    return np.array(Image.open(io.BytesIO(shot)).getpixel((0, 0))[:3])


def test_a_person_steps_jumps_and_accepts_on_the_page(browser, filled):
    page, faults, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((filled / "review" / "index.html").as_uri())
    frame = page.locator("#frame")
    expect(frame).to_have_text("Frame 0")
    for key in "ArrowRight", "Shift+ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    expect(frame).to_have_text("Frame 10")
    assert abs(colour_at(page, 40, 20) - (10, 90, 160)).max() < 4
    assert abs(colour_at(page, 16, 6) - (10, 90, 160)).max() > 20
    page.keyboard.press("o")
    page.wait_for_timeout(200)
    assert abs(colour_at(page, 16, 6) - (10, 90, 160)).max() < 4

    page.keyboard.press("n")
    expect(frame).to_have_text("Frame 54")
    expect(page.locator("#masks li").first).to_contain_text(EVIL)
    page.keyboard.press("a")
    expect(page.locator("#masks li", has_text="accepted")).to_have_count(1)
    (option,) = shlex.split(page.locator("#options").input_value())
    choice = [option.removeprefix("--accept=")]
    fill(filled / "frames", filled / "out", filled / "again", model="interpolate", accept=choice)
    masks = read_clip(filled / "again" / "a.xml").masks
    assert [one.key for one in masks if one.is_accepted] == [(54, EVIL)]

    page.keyboard.press("Space")
    expect(frame).to_have_text("Frame 59")
    page.locator("#timeline").click(position={"x": 152, "y": 8})
    expect(frame).to_have_text("Frame 0")
    page.select_option("#clip", label="b")
    expect(page.locator("#masks li")).to_have_count(2)
    assert page.evaluate("window.hacked") is None
    assert not faults
    assert all(url.startswith("file:") for url in requests)


def test_the_overlay_shows_every_frame_with_its_masks(filled):
    with av.open(str(filled / "overlay.mp4")) as container:
        frames = [one.to_ndarray(format="rgb24").astype(int) for one in container.decode(video=0)]
    assert len(frames) == 120
    assert abs(frames[10][20, 40] - (10, 90, 160)).max() < 8
    assert abs(frames[10][6, 16] - (10, 90, 160)).max() > 20
