"""The evaluation's page: tables of scores, and the best, typical and worst masks."""

import base64
import io
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from masktween.datasets.index import Index
from masktween.labels import Pixels, cut
from masktween.metrics.tables import CANDIDATE, MASK_KEY, summaries
from masktween.reports import render
from masktween.settings import Settings

_EXAMPLES, _SIDE = 3, 240
_COLOURS = {"right": (70, 200, 255), "too much": (255, 70, 160), "missed": (255, 225, 40)}


class Picture(NamedTuple):
    jpeg: str
    caption: str


def write_report(scores: pd.DataFrame, index: Index, settings: Settings, out: Path) -> None:
    val = scores[scores["split"] == "val"]
    ours = val[val["model"] == CANDIDATE]
    ranked = ours.loc[(ours["J"] + ours["F"]).sort_values(ascending=False, kind="stable").index]
    # One mask a track, or each gallery would show one object three times.
    starts = {"Best": ranked, "Typical": ranked[len(ranked) // 2 :], "Worst": ranked[::-1]}
    galleries = {
        title: [
            _example(val.merge(key, on=MASK_KEY), replace(index, table=index.table.merge(key)))
            for _, key in rows.drop_duplicates(["clip", "track"])[:_EXAMPLES][MASK_KEY].groupby(
                MASK_KEY, sort=False
            )
        ]
        for title, rows in starts.items()
    }
    render(
        "evaluation",
        out,
        recipe=settings.recipe,
        every=settings.evaluation.every,
        summaries=summaries(scores),
        galleries=galleries,
        colours=_COLOURS,
    )


def _example(answers: pd.DataFrame, one_mask: Index) -> list[Picture]:
    name, clip, frames = next(one_mask.clips())
    mask = clip.masks[0]
    window = mask.rle.box().window(grow=0.3)
    scale = _SIDE / max(window.width, window.height)
    size = max(round(window.width * scale), 1), max(round(window.height * scale), 1)
    image = cv2.resize(cut(frames[mask.frame], window), size, interpolation=cv2.INTER_LINEAR)

    def enlarged(counts: str) -> Pixels:
        if not counts:
            return np.zeros(image.shape[:2], bool)
        pixels = replace(mask.rle, counts=counts).patch().cut(window).view(np.uint8)
        return cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST_EXACT) > 0

    true = enlarged(mask.rle.counts)
    grey = np.dstack([0.8 * image.mean(axis=2)] * 3)  # so that no object's colour passes for a tint
    pictures = [picture(image, f"{name}, frame {mask.frame}, id {mask.track}")]
    for answer in answers.itertuples():
        ours, tinted = enlarged(answer.counts), grey.copy()
        regions = (ours & true, 0.3), (ours & ~true, 0.85), (true & ~ours, 0.85)
        for (region, opacity), colour in zip(regions, _COLOURS.values(), strict=True):
            tinted[region] += opacity * (np.array(colour) - tinted[region])
        pictures.append(picture(tinted.astype(np.uint8), f"J {answer.J:.1f}, F {answer.F:.1f}"))
    return pictures


def picture(pixels: Pixels, caption: str) -> Picture:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=88, subsampling=0)
    return Picture(base64.b64encode(file.getvalue()).decode(), caption)
