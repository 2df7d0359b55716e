"""KFP components: artifacts in, one call to a step, artifacts out.

KFP runs each function's source on its own, so their imports are inside them.
"""

from collections.abc import Callable
from typing import Any

from kfp import dsl

from masktween.settings import ClusterSettings


def component(function: Callable[..., Any]) -> Any:
    """The image has masktween and KFP already, so nothing is installed at run time."""
    return dsl.component(function, base_image=ClusterSettings().image, install_kfp_package=False)
