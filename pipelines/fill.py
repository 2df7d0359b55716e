"""The filling DAG: a whole bucket of clips, in shards."""

from typing import Any

from kfp import dsl

from masktween.components.fill_shard import fill_shard
from masktween.components.plan_batch import plan_batch
from masktween.components.sum_up import sum_up
from masktween.pipelines.parts import Site


def filling_pipeline(site: Site) -> Any:
    @dsl.pipeline(name="masktween-fill")  # type: ignore[untyped-decorator]
    def masktween_fill(batch: str, shards: int = 8) -> dsl.Artifact:
        """Fill every clip that is not up to date, all with one version of the model."""
        planned = site.uncached(plan_batch(batch=batch, shards=shards, workdir=site.workdir))
        plan = planned.outputs["plan"]
        with dsl.ParallelFor(planned.outputs["Output"]) as shard:
            filled = site.uncached(fill_shard(plan=plan, shard=shard, workdir=site.workdir))
        reports = dsl.Collected(filled.outputs["report"])
        return site.uncached(sum_up(plan=plan, shards=reports)).outputs["report"]

    return masktween_fill
