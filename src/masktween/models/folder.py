"""A trained model on disk: `model.json` says what it is, and `weights.safetensors` fills it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from masktween.errors import InputError
from masktween.formats.stored import read_stored, write_stored
from masktween.models.thesis.settings import ThesisShape
from masktween.models.tween.settings import TweenShape
from masktween.models.vistr.settings import VistrShape
from masktween.settings import Section
from masktween.storage import digest

if TYPE_CHECKING:
    from masktween.models.thesis.filler import ThesisFiller
    from masktween.models.tween.filler import TweenFiller
    from masktween.models.vistr.proposer import VistrProposer

_CARD, WEIGHTS = "model.json", "weights.safetensors"
Shape = ThesisShape | TweenShape | VistrShape


class _Card(Section):
    version: Literal[1] = 1
    network: Annotated[Shape, Field(discriminator="kind")]


def write_shape(folder: Path, shape: Shape) -> None:
    write_stored(folder / _CARD, _Card(network=shape))


def read_shape(folder: Path) -> Shape:
    if not (folder / _CARD).is_file():
        raise InputError(f"{folder}: not a model folder, as it has no {_CARD}")
    return read_stored(folder / _CARD, _Card).network


def weights_digest(folder: Path) -> str:
    return digest(folder, [folder / WEIGHTS])


def load_filler(folder: Path) -> "ThesisFiller | TweenFiller":
    shape, name = read_shape(folder), _name(folder)
    if isinstance(shape, VistrShape):
        raise InputError(f"{name} proposes tracks and cannot fill; give it to `propose`")
    if isinstance(shape, TweenShape):
        from masktween.models.tween.filler import TweenFiller

        return TweenFiller.load(folder, shape, name)
    from masktween.models.thesis.filler import ThesisFiller
    from masktween.models.thesis.network import ThesisNetwork

    return ThesisFiller(ThesisNetwork.load(folder), name)


def load_proposer(folder: Path) -> "VistrProposer":
    shape, name = read_shape(folder), _name(folder)
    if not isinstance(shape, VistrShape):
        raise InputError(f"{name} fills and cannot propose; train a model with a vistr recipe")
    from masktween.models.vistr.network import Vistr
    from masktween.models.vistr.proposer import VistrProposer

    return VistrProposer(Vistr.load(folder, shape), name)


def check_loads(folder: Path) -> None:
    (load_proposer if isinstance(read_shape(folder), VistrShape) else load_filler)(folder)


def _name(folder: Path) -> str:
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder / WEIGHTS}: missing, damaged or of another model")
    return f"{read_shape(folder).kind}/{weights_digest(folder)[:12]}"
