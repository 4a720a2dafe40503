"""The config's `[gate]` section."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from components.task import Task, tasks


class _Comparison(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    tolerance: float = Field(
        0.02,
        ge=0,
        le=1,
        description="How far a new model may score below the served one or the best earlier one, "
        "on the same examples: 0.02 is two points of accuracy. 1 turns the comparisons off.",
    )
    new_scope: bool = Field(
        False,
        description="Much of the data was removed on purpose, so no earlier version can refuse it "
        "or the new weights. For one run: `run --new-scope`.",
    )


_FLOORS: dict[str, Any] = {
    floor.key: (float | None, Field(None, ge=floor.lowest, le=1, description=floor.description))
    for task in tasks().values()
    if (floor := task.floor)
}
_WithFloors: Any = create_model("_WithFloors", __base__=_Comparison, **_FLOORS)


class GateSettings(_WithFloors):
    """What a new model must reach to be pushed. Every figure is a fraction, not a percentage."""


def rules_of(task: Task, settings: GateSettings) -> dict[str, Any]:
    """The fields of `gate.Rules` for one task."""
    floor = getattr(settings, task.floor.key) if task.floor else None
    return {"tolerance": settings.tolerance, "floor": floor, "new_scope": settings.new_scope}
