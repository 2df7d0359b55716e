"""CVAT's XML, for video and for images."""

from masktween.formats.cvat.reading import read
from masktween.formats.cvat.tasks import IMAGES, VIDEO
from masktween.formats.cvat.writing import write

__all__ = ["IMAGES", "VIDEO", "read", "write"]
