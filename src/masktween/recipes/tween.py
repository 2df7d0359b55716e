"""The default model: a backbone, and then a boundary Transformer behind it."""

import logging
from typing import TYPE_CHECKING

from masktween.models.tween.settings import SHIPPED, BackboneSettings, TransformerSettings
from masktween.recipes.filling import FillingRecipe
from masktween.recipes.recipe import Job
from masktween.settings import Settings

if TYPE_CHECKING:
    from masktween.datasets.index import Index
    from masktween.models.filler import Filler
    from masktween.training.checkpoint import Epoch

log = logging.getLogger(__name__)


class TweenSettings(Settings):
    backbone: BackboneSettings = BackboneSettings()
    transformer: TransformerSettings = TransformerSettings()


class TweenRecipe(FillingRecipe[TweenSettings]):
    settings_type = TweenSettings

    @property
    def registered_start(self) -> str | None:
        start = self.settings.backbone.start
        return start if start.startswith("models:/") else None

    def baselines(self, index: "Index") -> dict[str, "Filler"]:
        """Tuning the shipped model is worth it only if the result beats it on this footage."""
        is_tuned = self.settings.recipe == "tween" and not index.is_sample
        return super().baselines(index) | (
            {"the default model": self.load(SHIPPED)} if is_tuned else {}
        )

    def train(self, job: Job) -> list["Epoch"]:
        from masktween.training.tween.stages import train_backbone, train_transformer

        stage, index, earlier, out, rig = job
        settings, is_first = self.settings, stage == self.stages[0]
        index = index.usable("train", settings.task.categories, stills=is_first)
        if not is_first:
            assert earlier
            return train_transformer(index, settings.transformer, earlier, out, rig)
        if settings.backbone.start == "default":
            log.info("starting from the weights that ship with masktween (non-commercial terms)")
            earlier = SHIPPED
        return train_backbone(index, settings.backbone, earlier, out, rig)
