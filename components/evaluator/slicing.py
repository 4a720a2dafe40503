"""Has TFMA work out an exam's figures by slice, and store them in its format, with the floor.

The models have answered already, so TFMA runs no extractor. Its own would split each batch into
examples, at about a millisecond each, and it has no paired interval for a change.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import tensorflow_model_analysis as tfma

from components.evaluator.exam import Exam, Figures
from components.evaluator.predictions import Predictions
from components.task import tasks

ByModel = dict[str, Predictions]  # By model name, which is "" when there is no served model.


class Sliced(NamedTuple):
    """One model's figures over all examples, and by each feature's values."""

    metrics: Figures
    slices: dict[str, dict[str, Figures]]


def analyse(
    pipeline: beam.Pipeline,
    task: str,
    candidate: str,
    served: str | None,
    floor: float | None,
    uri: str,
) -> None:
    """Adds to `pipeline` the stages that write TFMA's metrics and validation under `uri`.

    Args:
        candidate, served: Saved predictions. Beam is slow to carry data that is part of its graph.
            The served model's may be of only some of the examples.
    """
    exam: Exam = tasks()[task].load_exam()
    paths = {"": candidate}
    if served is not None:
        paths = {tfma.CANDIDATE_KEY: candidate, tfma.BASELINE_KEY: served}
    config = _config(task, exam.score_name, floor, paths)
    evaluator = tfma.evaluators.MetricsPlotsAndValidationsEvaluator(config, run_after=None)
    _ = (
        pipeline
        | beam.Create([paths], reshuffle=False)
        | beam.FlatMap(_slices, exam)
        | tfma.ExtractAndEvaluate(extractors=[], evaluators=[evaluator])
        | tfma.WriteResults(tfma.default_writers(uri, eval_config=config))
    )


def _config(task: str, score: str, floor: float | None, models: Collection[str]) -> tfma.EvalConfig:
    figures = tfma.MetricConfig(
        class_name=ExamFigures.__name__, module=__name__, config=json.dumps({"task": task})
    )
    metrics = tfma.MetricsSpec(metrics=[figures])
    # No floor is a floor that all reach. A plain threshold would apply to every slice.
    at_least = {"lower_bound": {"value": -1.0 if floor is None else floor}}
    metrics.per_slice_thresholds[score].thresholds.add(
        slicing_specs=[tfma.SlicingSpec()], threshold=tfma.MetricThreshold(value_threshold=at_least)
    )
    config = tfma.EvalConfig(
        model_specs=[tfma.ModelSpec(name=n, is_baseline=n == tfma.BASELINE_KEY) for n in models],
        metrics_specs=[metrics],
        options={"disabled_outputs": {"values": [tfma.PLOTS_KEY, tfma.ATTRIBUTIONS_KEY]}},
    )
    has_baseline = tfma.BASELINE_KEY in models
    return tfma.utils.update_eval_config_with_defaults(config, has_baseline=has_baseline)


def _slices(paths: dict[str, str], exam: Exam) -> Iterator[dict[str, Any]]:
    by_model = {name: Predictions.load(path)[0] for name, path in paths.items()}
    candidate, *_ = by_model.values()
    yield {tfma.SLICE_KEY_TYPES_KEY: [()], tfma.PREDICTIONS_KEY: by_model}
    # Both models are sliced as the candidate sees the examples, so that rows compare.
    has = {name: candidate.are_among(own.examples) for name, own in by_model.items()}
    for feature, values in exam.slices(candidate).items():
        for value in filter(str, np.unique(values)):
            parts = {name: own.where(values[has[name]] == value) for name, own in by_model.items()}
            yield {
                tfma.SLICE_KEY_TYPES_KEY: [((feature, str(value)),)],
                tfma.PREDICTIONS_KEY: parts,
            }


class ExamFigures(tfma.metrics.Metric):
    """One metric for all figures, since ranks and intervals need a slice's columns whole."""

    def __init__(self, task: str, name: str = "figures") -> None:
        super().__init__(_computations, task=task, name=name)


def _computations(task: str, name: str, model_names: list[str]) -> list[Any]:
    keys = [tfma.metrics.MetricKey(name, model_name=model) for model in model_names]
    return [tfma.metrics.MetricComputation(keys, [_Unpack()], _Gather(tasks()[task].load_exam()))]


class _Unpack(tfma.metrics.Preprocessor):
    def process(self, extracts: dict[str, Any]) -> Iterator[ByModel]:
        yield extracts[tfma.PREDICTIONS_KEY]


class _Gather(beam.CombineFn):
    def __init__(self, exam: Exam) -> None:
        self._exam = exam

    def create_accumulator(self) -> list[ByModel]:
        return []

    def add_input(self, parts: list[ByModel], part: ByModel) -> list[ByModel]:
        return [*parts, part]

    def merge_accumulators(self, accumulators: Iterable[list[ByModel]]) -> list[ByModel]:
        return [part for parts in accumulators for part in parts]

    def extract_output(self, parts: list[ByModel]) -> dict[Any, float]:
        by_model = {model: Predictions.joined(part[model] for part in parts) for model in parts[0]}
        output = {}
        for model, predictions in by_model.items():
            served = by_model.get(tfma.BASELINE_KEY, predictions)
            beside = self._exam.figures_beside(predictions, served)
            for name, value in (self._exam.figures(predictions) | beside).items():
                # TFMA matches a threshold given by name only to a key that has no weighting.
                key = tfma.metrics.MetricKey(name, model_name=model, example_weighted=None)
                output[key] = float(value)
        return output


def read_figures(uri: str, of_served: bool = False) -> Sliced:
    """What `analyse` wrote of the candidate, or of the served version."""
    found: dict[str, dict[str, Figures]] = {}
    for sliced in sorted(tfma.load_metrics(uri), key=_natural_order):
        feature, value = _slice(sliced)
        for entry in sorted(sliced.metric_keys_and_values, key=lambda entry: entry.key.name):
            if not entry.key.is_diff and (entry.key.model_name == tfma.BASELINE_KEY) == of_served:
                name, number = entry.key.name, entry.value.double_value.value
                figures = found.setdefault(feature, {}).setdefault(value, {})
                figures[name] = int(number) if name.startswith("count") else number
    return Sliced(found.pop("")[""], found)


def _slice(sliced: Any) -> tuple[str, str]:
    keys = sliced.slice_key.single_slice_keys
    return (keys[0].column, keys[0].bytes_value.decode()) if keys else ("", "")


def _natural_order(sliced: Any) -> tuple[str, str]:
    """Puts "5-19" before "20-99"."""
    feature, value = _slice(sliced)
    return feature, re.sub("[0-9]+", lambda digits: digits[0].zfill(9), value)
