"""The config as TOML, with comments."""

import json
import os
import re
import textwrap

from clozeflow.first_config.encoder import Choice
from clozeflow.first_config.language import Language
from clozeflow.first_config.plan import Plan
from corpora.source import Source
from corpora.survey import Finding
from corpora.vector_files import vector_length
from keras_models.encoder.settings import GRANITE, MULTILINGUAL, RERANKER

_TEMPLATE = """\
# Paths are relative to this file. `clozeflow check` shows what is read; `clozeflow run` trains.
name = "{name}"
output = "runs/{name}"
{models}
seed = 0

[data]
# The text: files, folders or globs.
{posts}
# The things that a short answer or a blank may name. Default: the data's tags and answers.
{entities}
# With no such list, also take the names that the text uses.
# To edit them: clozeflow entities CONFIG --output entities.tsv
{propose}
# Other names for entities.
{synonyms}
# Related words, which the word vectors pull together.
{lexicon}
# Each entity's type, for the type analysis.
{types}
# Subject, relation and object, for the memory models.
{facts}

# Default: tag definitions if there are enough, else held-out threads.
[data.questions]
{train}
{eval}

# A pretrained model, with which questions are answered by meaning as well as by their words.
{encoder}

# A second one, which reads the best passages closely, and picks the lines that answer.
{reranker}

[embeddings]
preset = "default"  # or "paper"
{vectors}\
# Rated word pairs, which the gate compares, and analogies, which the report shows.
{similarity}
{analogy}

[qa]
model = "case"{model_note}
preset = "default"  # or "paper"
{language}\
# Answers quote your text. For that, the model contains it.
quote = true
"""
_KINDS = "posts entities synonyms lexicon types facts train eval similarity analogy"


def config_text(findings: list[Finding], plan: Plan) -> str:
    groups = {kind: [found for found in findings if found.kind == kind] for kind in _KINDS.split()}
    groups["lexicon"] += groups["synonyms"]
    entries = {
        kind: _entry("lexicons" if kind == "lexicon" else kind, group)
        for kind, group in groups.items()
    }
    entries["eval"] += "".join(
        f"\n# Kept back for `clozeflow evaluate`: {_quoted(found.source.path)}"
        for found in findings
        if found.kind == "test"
    )
    is_english = plan.language.is_english
    return _TEMPLATE.format(
        name=_name((groups["posts"] + groups["train"] or findings)[0].source.path),
        models=f"{_comment(plan.models_note)}models = {json.dumps(plan.models)}",
        propose=f"{'' if plan.propose_entities else '# '}propose_entities = true",
        encoder=_pretrained("encoder", plan.encoder, GRANITE if is_english else MULTILINGUAL),
        reranker=_pretrained("reranker", plan.reranker, RERANKER),
        language="" if is_english else _language(plan.language),
        vectors=_vectors([found.source for found in findings if found.kind == "vectors"]),
        model_note='  # "memory-kb" and "unischema" also use the facts' if groups["facts"] else "",
        **entries,
    )


def _language(language: Language) -> str:
    note = f"The text is {language}. This chooses the word endings and stop words of a search."
    return f"{_comment(note)}language = {_quoted(language.setting)}\n"


def _pretrained(name: str, choice: Choice, usual: str) -> str:
    section = f"[{name}]\nmodel = {_quoted(choice.model or usual)}"
    return _comment(choice.note) + textwrap.indent(section, "" if choice.model else "# ")


def _vectors(sources: list[Source]) -> str:
    """Training can start from one file only."""
    return "".join(
        textwrap.indent(
            f"initial_vectors = {_value(source)}\ndim = {vector_length(source)}\n",
            "# Or: " if number else "",
        )
        for number, source in enumerate(sources)
    )


def _entry(key: str, group: list[Finding]) -> str:
    if not group:
        return f"# {key} = []"
    if len(group) == 1 and not group[0].note:
        return f"{key} = [{_value(group[0].source)}]"
    lines = [f"{key} = ["]
    for found in group:
        lines.append(textwrap.indent(f"{_comment(found.note)}{_value(found.source)},", "    "))
    return "\n".join([*lines, "]"])


def _comment(note: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in note)
    lines = textwrap.wrap(printable, 94, break_long_words=False, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)


def _value(source: Source) -> str:
    keys = source.model_dump(exclude_defaults=True)
    if len(keys) == 1:
        return _quoted(source.path)
    return "{ " + ", ".join(f"{key} = {_quoted(text)}" for key, text in keys.items()) + " }"


def _quoted(text: str) -> str:
    """A TOML string, which is written as JSON's are but for one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _name(path: str) -> str:
    """The file's name, or its folder's if the file is only called `Posts.xml` or the like."""
    for part in reversed(os.path.abspath(path).lower().split(os.sep)):
        name = re.sub(r"\W+", "-", part.partition(".")[0]).strip("-")
        if name not in ("", "posts", "questions", "answers", "train", "dev", "test", "data"):
            return name
    return "clozeflow"
