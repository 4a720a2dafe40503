"""`clozeflow check`."""

import json
from typing import Annotated, Any

import typer

from clozeflow.commands.run import ConfigFile, Overrides

_COUNTS = ("posts", "tokens", "entities", "mentions", "questions", "lexicon_pairs", "skipped")


def check(
    config: ConfigFile,
    overrides: Overrides = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    posts: Annotated[
        bool, typer.Option("--posts", help="Print each post as it was read, as a line of JSON.")
    ] = False,
) -> None:
    """Validate a config, read its data, and say what is in it.

    Example: clozeflow check clozeflow.toml
    """
    from tfx_pipeline.config_file import load_config
    from tfx_pipeline.inputs import inputs_of, tasks_of
    from tfx_pipeline.layout import Layout

    checked = load_config(config, overrides or [])
    inputs = inputs_of(checked)

    from serving import startup

    startup.tensorflow()
    from clozeflow import checking

    folders = Layout(checked.output).for_example_gen
    if posts:
        for post in checking.posts(inputs, folders):
            print(json.dumps(post))
        return
    found = checking.check(inputs, folders, checked.embeddings.min_count)
    found["models"] = [task.name for task in tasks_of(checked)]
    print(json.dumps(found) if as_json else "\n".join(_lines(found)))


def _lines(found: dict[str, Any]) -> list[str]:
    lines = [f"{name.replace('_', ' '):<16}{found[name]:>12,}" for name in _COUNTS]
    if found["proposed"]:
        lines.insert(_COUNTS.index("entities") + 1, f"{'proposed':<16}{found['proposed']:>12,}")
    if found["private"]:
        lines += [
            "",
            f"{found['private']:,} of the skipped records are marked as private, such as drafts "
            "and internal notes. An input's `include_private = true` reads them.",
        ]
    if found["links_and_names"] > found["mentions"]:
        total = found["links_and_names"]
        lines += ["", f"The mentions are links. With the unlinked names, there are {total:,}."]
    lines.append("")
    if "embeddings" in found["models"]:
        lines.append(f"Word vectors: {found['vocabulary']:,} words.")
    if found["lexicon_pairs"]:
        lines.append(f"The vocabulary covers {found['lexicon_pairs_covered']:,} lexicon pairs.")
    if "tags" in found["models"]:
        lines.append(f"Tagger: {found['tagged_posts']:,} posts have tags.")
    if "qa" in found["models"]:
        lines.append(
            f"QA model: {found['training_examples']:,} training examples, and "
            f"{found['evaluation_questions']:,} evaluation questions from {found['evaluation']}."
        )
        commonest = (f"{name} ({count:,})" for name, count in found["commonest_entities"].items())
        lines += ["", f"Commonest entities: {', '.join(commonest)}"]
        lines += ["", "Examples:"] if found["examples"] else []
        for example in found["examples"]:
            context = " ".join(example["context"]) or "the other entities in the sentence"
            lines += [
                f"  {example['question']}",
                f"      {example['answer']}  (context: {context})",
            ]
    elif not found["entities"]:
        lines.append("No QA model is trained: that takes entities, or `data.propose_entities`.")
    return lines + [f"\nWarning: {warning}" for warning in found["warnings"]]
