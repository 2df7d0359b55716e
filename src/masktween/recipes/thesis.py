"""The thesis's refiner: a backbone, and then a Transformer on top of it."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from masktween.models.thesis.settings import BackboneSettings, ThesisShape, TransformerSettings
from masktween.recipes.filling import FillingRecipe
from masktween.recipes.recipe import Job
from masktween.settings import Settings

if TYPE_CHECKING:
    from masktween.datasets.index import Index
    from masktween.reports.study import Results
    from masktween.training.checkpoint import Epoch


class ThesisSettings(Settings):
    backbone: BackboneSettings = BackboneSettings()
    transformer: TransformerSettings | None = TransformerSettings()


class ThesisRecipe(FillingRecipe[ThesisSettings]):
    settings_type = ThesisSettings
    proportional: ClassVar = {
        "backbone.crop_size": 16,
        "transformer.map_size": 4,
        "transformer.queries": 8,
        "transformer.width": 6,
        "transformer.deviation_weight": 0,
    }

    @property
    def stages(self) -> tuple[str, ...]:
        return super().stages[: 1 + bool(self.settings.transformer)]

    def write_study(self, results: "Results", index: "Index", out: Path) -> None:
        from masktween.recipes import catalog
        from masktween.reports.study.thesis import write_study

        write_study(results, index, catalog(), out)

    def train(self, job: Job) -> list["Epoch"]:
        from masktween.models.thesis.network import ThesisNetwork
        from masktween.models.weights import best_device
        from masktween.training.thesis.backbone import train_backbone
        from masktween.training.thesis.transformer import train_transformer

        _, index, earlier, out, rig = job
        categories = self.settings.task.categories
        if earlier is None:
            network = ThesisNetwork(ThesisShape(backbone=self.settings.backbone))
            usable = index.usable("train", categories, stills=self.settings.backbone.stills)
            history = train_backbone(network, usable, rig)
        else:
            frozen = ThesisNetwork.load(earlier)
            shape = ThesisShape(
                backbone=frozen.shape.backbone, transformer=self.settings.transformer
            )
            network = ThesisNetwork(shape).to(best_device())
            network.backbone = frozen.backbone
            history = train_transformer(network, index.usable("train", categories), rig)
        network.save(out)
        return history
