"""The thesis's refiner: a backbone, and then a Transformer on top of it."""

from typing import TYPE_CHECKING

from masktween.models.thesis.settings import BackboneSettings, ThesisShape, TransformerSettings
from masktween.recipes.recipe import Job, Recipe
from masktween.settings import Settings

if TYPE_CHECKING:
    from masktween.training.checkpoint import Epoch


class ThesisSettings(Settings):
    backbone: BackboneSettings = BackboneSettings()
    transformer: TransformerSettings = TransformerSettings()


class ThesisRecipe(Recipe[ThesisSettings]):
    settings_type = ThesisSettings
    stages = ("backbone", "transformer")

    def train(self, job: Job) -> list["Epoch"]:
        from masktween.models.thesis.network import ThesisNetwork
        from masktween.models.weights import best_device
        from masktween.training.thesis.backbone import train_backbone
        from masktween.training.thesis.transformer import train_transformer

        _, index, earlier, out, checkpoint = job
        categories = self.settings.task.categories
        if earlier is None:
            network = ThesisNetwork(ThesisShape(backbone=self.settings.backbone))
            usable = index.usable("train", categories, stills=True)
            history = train_backbone(network, usable, checkpoint)
        else:
            frozen = ThesisNetwork.load(earlier)
            shape = ThesisShape(
                backbone=frozen.shape.backbone, transformer=self.settings.transformer
            )
            network = ThesisNetwork(shape).to(best_device())
            network.backbone = frozen.backbone
            history = train_transformer(network, index.usable("train", categories), checkpoint)
        network.save(out)
        return history
