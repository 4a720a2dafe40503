"""Pushes a blessed model as the next version, unless it is served already or was rolled back."""

import json
import os
from typing import Any

from tfx import types
from tfx.components.pusher import executor
from tfx.utils import path_utils

from components.corpus.inventory import NAMES
from components.evaluator.executor import FINDINGS, refreshed_in
from components.evaluator.predictions import PREDICTIONS
from components.evaluator.predictor import OUTCOME
from components.trainer.job import name_of_run
from components.trainer.lineage import DETAILS
from components.trainer.refresh import CALL
from corpora import storage
from corpora.storage import read_json, write_json
from serving.deployment import write_configs
from serving.store import Store, served_kinds
from serving.store.withdrawal import move

RESULT = "result.json"


class Executor(executor.Executor):
    """Writes `result.json`: the Evaluator's outcome, with the `verdict` and the served `version`.

    TFX's own executor numbers versions by the clock, copies straight into the serving folder,
    and pushes the same model again at every run.
    """

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        config = json.loads(exec_properties["custom_config"])
        output, (pushed,) = config["output"], output_dict["pushed_model"]
        blessing, trained = (input_dict[key][0].uri for key in ("model_blessing", "model"))
        outcome = read_json(os.path.join(blessing, OUTCOME))
        store = Store(output, config["kind"])
        version = store.newest()
        served = store.record(version) if version else {}
        settings = config["provenance"]["config"]
        forgets = settings.get("forget")
        verdict, reason = "unchanged", outcome["reason"]
        self._MarkNotPushed(pushed)

        if not self.CheckBlessing(input_dict):
            verdict = "refused"
        elif served and served["evaluation"]["model_hash"] == outcome["model_hash"]:
            reason = f"This model is already served, as version {version}."
        elif not forgets and (withdrawn := served.get("withdrawn", {}).get(outcome["model_hash"])):
            reason = (
                f"This model was version {withdrawn}, which was rolled back, so version {version} "
                "stays. `clozeflow rollback` can return to it."
            )
        else:
            notes, verdict = store.notes(outcome["model_hash"]), "pushed"
            if version and outcome["weights_of"]:
                trained, verdict = refreshed_in(blessing, version), "refreshed"
            storage.copy(trained, notes, {NAMES}.intersection(storage.names(trained)))
            storage.copy(blessing, notes, [PREDICTIONS, FINDINGS])
            storage.copy(os.path.join(trained, DETAILS), os.path.join(notes, DETAILS))
            model = path_utils.serving_model_path(trained)
            version = store.push(model, provenance=config["provenance"], evaluation=outcome)
            self._MarkPushed(pushed, store.path(version), str(version))
            if storage.is_file(call := os.path.join(trained, CALL)):
                logs = store.logs(version)
                move(os.path.join(os.path.dirname(logs), name_of_run(**read_json(call))), logs)

        if verdict != "refused" and not forgets:
            store.keep_newest(settings.get("keep"))
        if version is not None:
            write_configs(output, served_kinds(output))
        result = {"verdict": verdict, "version": version} | outcome | {"reason": reason}
        for key in ("key", "blessed", "training", "text"):
            del result[key]
        figures = result.pop("figures")
        write_json(os.path.join(pushed.uri, RESULT), figures | result)
        storage.copy(blessing, pushed.uri, [FINDINGS])
