"""Take the README's picture of the review page, from `make run`'s sample: python docs/figure.py"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

import masktween
from masktween.datasets.loading import read_clip
from masktween.datasets.saving import write_clip
from masktween.labels.hiding import hide

VIDEO = Path("runs/sample/video")

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    keys, review = Path(scratch, "aquarium.txt"), Path(scratch, "review")
    write_clip(keys, hide(read_clip(VIDEO / "instances_txt/test-00.txt"), every=8).keyframes)
    masktween.fill(VIDEO / "training/image_02/test-00", keys, Path(scratch, "o.txt"), review=review)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 650})
    page.goto((review / "index.html").as_uri())
    expect(page.locator("#frame")).to_have_text("Frame 0")
    for key in "n", "n", "Escape":
        page.keyboard.press(key)
    page.wait_for_timeout(500)
    page.screenshot(path="docs/review.jpg", quality=85)
