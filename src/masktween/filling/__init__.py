"""The one way from keyframes to filled masks, for the command, the evaluation and the server."""

from masktween.filling.engine import Filling, fill_clip

__all__ = ["Filling", "fill_clip"]
