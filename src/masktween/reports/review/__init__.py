"""What a person checks filled masks with: a page that works from disk, and a video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from masktween.datasets.alignment import Aligned
from masktween.datasets.output import check_apart
from masktween.errors import InputError
from masktween.reports.review.page import is_review, write_pages
from masktween.storage import whole


@dataclass(frozen=True)
class Review:
    folder: Path | None
    video: Path | None

    def check(self, inputs: Sequence[Path | None], labels: Path) -> None:
        """Refuse now what could not be written after filling."""
        for own in filter(None, (self.folder, self.video)):
            check_apart(own, [*inputs, labels])
            check_apart(labels, [own])
        if self.folder:
            check_apart(self.folder, [self.video])
        if self.folder and self.folder.exists() and not is_review(self.folder):
            raise InputError(f"{self.folder}: holds other things than a review; name a new folder")
        if self.video and (self.video.suffix.lower() != ".mp4" or self.video.is_dir()):
            raise InputError(f"{self.video}: the overlay is a file that ends in .mp4")

    def write(self, clips: Sequence[Aligned]) -> list[str]:
        notes = []
        if self.folder:
            with whole(self.folder, replaces_folder=True) as draft:
                write_pages(clips, draft)
            notes.append(f"to review, open {self.folder / 'index.html'}")
        if self.video:
            from masktween.reports.review.overlay import write_overlay

            with whole(self.video) as draft:
                write_overlay(clips, draft)
            notes.append(f"the overlay is {self.video}")
        return notes
