import pytest

from masktween import api
from masktween.errors import InputError
from masktween.recipes import resolve
from masktween.settings import parse_assignments


def test_a_change_leaves_the_rest_of_the_recipe():
    settings = resolve(
        parse_assignments(["recipe=thesis-small", "backbone.learning_rate=3e-4"])
    ).settings
    assert (settings.backbone.learning_rate, settings.backbone.trunk) == (0.0003, "resnet18")


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("seed", "expected KEY=VALUE"),
        ("sead=1", "sead: unknown setting"),
        ("recipe=huge", "unknown recipe 'huge'"),
        ("backbone.epochs=0", "backbone.epochs: .* greater than 0"),
        ("backbone.epochs=true", "backbone.epochs: .* integer"),
        ("backbone.weights=coco", "COCO weights need resnet50"),
        ("transformer.heads=7", "multiple of heads"),
        ("registry.name=a' or name='b", "registry.name"),
        ("task.categories=[car", "not valid YAML"),
    ],
)
def test_a_wrong_setting_is_named(assignment, cause):
    with pytest.raises(InputError, match=cause):
        resolve(parse_assignments(["recipe=thesis-small", assignment]))


@pytest.mark.parametrize("name", api.recipes())
def test_the_listed_settings_can_be_given_back(command, name):
    listed = command("recipes", name)[1].splitlines()
    assert resolve(parse_assignments(listed)).settings == resolve({"recipe": name}).settings


def test_the_thesis_recipe_is_b5_and_t5():
    settings = resolve({"recipe": "thesis"}).settings
    b5 = {"trunk": "resnet50", "crop_size": 256, "mirror": True, "mask_resize": "nearest"}
    b5 |= {"features": 256, "learning_rate": 1e-5, "halve_every": 6, "batch_size": 20}
    t5 = {"map_size": 64, "heads": 1, "encoders": 1, "decoders": 1, "width": 257, "queries": 400}
    t5 |= {"deviation_weight": 10, "learning_rate": 1e-4, "halve_every": 10, "batch_size": 3}
    assert settings.backbone.model_dump(include=set(b5)) == b5
    assert settings.transformer.model_dump(include=set(t5)) == t5
