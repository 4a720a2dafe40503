"""One version of one model, loaded, warmed up and ready for requests."""

import itertools
from collections.abc import Collection
from time import perf_counter
from typing import Any

from serving import limits
from serving.errors import Refusal
from serving.runtime import DEFAULT_SIGNATURE, Runtime
from serving.server import metrics
from serving.server.batcher import Arrays, Batcher, Columns
from serving.server.request_log import RequestLog

SMALL_ROWS, SMALL_BYTES = 8, 4096


class Servable:
    """Small requests have a queue and threads of their own, so no large one can hold them up."""

    def __init__(self, name: str, version: int, runtime: Runtime, log: RequestLog | None) -> None:
        self.name, self.version, self._runtime, self._log = name, version, runtime, log
        self.signatures: dict[str, Any] = runtime.signatures
        self._inputs = {key: set(value.inputs) for key, value in self.signatures.items()}
        self._outputs = {key: sorted(value.outputs) for key, value in self.signatures.items()}
        self._small, self._large = Batcher(runtime.run), Batcher(runtime.run)
        # The log needs the context that was used, and an older model declines only in `explain`.
        explained = {*self._outputs[DEFAULT_SIGNATURE], "answered"}
        same_inputs = self._inputs.get("explain") == self._inputs[DEFAULT_SIGNATURE]
        fits = same_inputs and explained <= set(self._outputs["explain"])
        self._stand_ins = {DEFAULT_SIGNATURE: "explain"} if fits else {}

    def inputs(self, signature: str) -> set[str]:
        """The names of a signature's inputs."""
        if not self._inputs.get(signature):
            raise Refusal("FAILED_PRECONDITION", f'Serving signature key "{signature}" not found.')
        return self._inputs[signature]

    def check_inputs(self, signature: str, sent: Collection[str]) -> None:
        wanted = self.inputs(signature)
        extra = sorted(itertools.islice((name for name in sent if name not in wanted), 10))
        missing = sorted(name for name in wanted if name not in sent)
        if extra or missing:
            raise Refusal(
                "INVALID_ARGUMENT",
                f"input does not match signature. Sent extra: {{{','.join(extra)}}}. "
                f"Missing but required: {{{','.join(missing)}}}.",
            )

    async def predict(self, signature: str, columns: Columns) -> Arrays:
        rows, *others = {len(column) for column in columns.values()}
        if others:
            raise Refusal(
                "INVALID_ARGUMENT",
                "Batching Run() input tensors must have equal 0th-dimension size",
            )
        size = sum(sum(map(len, column)) for column in columns.values())
        batcher = self._small if rows <= SMALL_ROWS and size <= SMALL_BYTES else self._large
        start = perf_counter()
        arrays = await batcher.submit(self._stand_ins.get(signature, signature), columns)
        latency = metrics.RUNTIME_LATENCY.labels(self.name, "Predict", "TF1")
        latency.observe(metrics.microseconds_since(start))
        metrics.count_rows(self.name, columns, arrays)
        if self._log:
            self._log.add(self.version, columns, arrays)
        return {name: arrays[name] for name in self._outputs[signature]}

    async def close(self) -> None:
        """Answers what is queued, then frees the model."""
        await self._small.close()
        await self._large.close()
        self._runtime.close()


def check_row_count(rows: int) -> None:
    """Comes before a request's values are looked at, since there may be a million."""
    if rows > limits.MAX_BATCH_ROWS:
        raise Refusal(
            "INVALID_ARGUMENT",
            f"Task size {rows} is larger than maximum input batch size {limits.MAX_BATCH_ROWS}",
        )
