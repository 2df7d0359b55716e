"""The thesis's refiner: a backbone, and then a Transformer on top of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from masktween.models.thesis.settings import BackboneSettings, TransformerSettings
from masktween.recipes.recipe import Recipe
from masktween.settings import Settings

if TYPE_CHECKING:
    from masktween.datasets.index import Index
    from masktween.models.filler import Filler
    from masktween.training.loop import Epoch


class ThesisSettings(Settings):
    backbone: BackboneSettings = BackboneSettings()
    transformer: TransformerSettings = TransformerSettings()


class ThesisRecipe(Recipe[ThesisSettings]):
    settings_type = ThesisSettings
    stages = ("backbone", "transformer")

    def train(self, stage: str, index: "Index", earlier: Path | None, out: Path) -> list["Epoch"]:
        from masktween.models.folder import best_device, load_network, save_network
        from masktween.models.thesis.network import ThesisNetwork, ThesisShape
        from masktween.training.thesis.backbone import train_backbone
        from masktween.training.thesis.transformer import train_transformer

        categories = self.settings.task.categories
        if earlier is None:
            network = ThesisNetwork(ThesisShape(backbone=self.settings.backbone))
            history = train_backbone(network, index.usable("train", categories, stills=True))
        else:
            frozen = load_network(earlier)
            shape = ThesisShape(
                backbone=frozen.shape.backbone, transformer=self.settings.transformer
            )
            network = ThesisNetwork(shape).to(best_device())
            network.backbone = frozen.backbone
            history = train_transformer(network, index.usable("train", categories))
        save_network(network, out)
        return history

    def variants(self, model: Path) -> dict[str, "Filler"]:
        from masktween.models.folder import load_filler

        return dict(load_filler(model).variants())
