"""A published model's files, in a folder or on the Hugging Face hub."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import disable_progress_bars

from keras_models.encoder.settings import RERANKER, SMALL, PretrainedSettings

WEIGHTS = "model.safetensors"
SMALL_FILES = ["*.json", "*/config.json", "vocab.txt"]
HUB_SECONDS = 10.0
_SUPPORTED = {
    "encoder": f"a sentence encoder built on BERT, MPNet or ModernBERT, such as {SMALL}",
    "reranker": f"a cross-encoder built on BERT, with one score, such as {RERANKER}",
}


class EncoderError(ValueError):
    """A model cannot be reached or is not supported. The message names the cause and way out."""


class Repository:
    """One revision of a model. The hub's files are downloaded once, and then work offline."""

    def __init__(self, settings: PretrainedSettings) -> None:
        self.model, self._section, revision = settings.model, settings.section, settings.revision
        self._hub_has_weights = False
        if os.path.isdir(self.model):
            self.folder = Path(self.model)
            self.revision = _digest(self.folder)
            if revision not in (None, self.revision):
                raise self.error(
                    f"the folder's files have the revision {self.revision}, not {revision}",
                    f"Remove `revision` from [{self._section}]",
                )
        elif re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", self.model):
            with self._explained(revision):
                self.folder = self._snapshot(revision)
            self.revision = self.folder.name  # The cache names each folder after its commit.
        else:
            raise self.error("there is no such folder", "Name a folder, or a model on the hub")

    def error(self, cause: str, way_out: str) -> EncoderError:
        return EncoderError(f"The {self._section} {self.model}: {cause}.\n{way_out}.")

    def unsupported(self, cause: str) -> EncoderError:
        return self.error(f"not supported, because {cause}", f"Choose {_SUPPORTED[self._section]}")

    def expect(self, stated: Mapping[str, Any], owner: str = "its", /, **usual: Any) -> None:
        """Refuses a setting that is not the usual one. None stands for any empty value."""
        for key, value in usual.items():
            if (found := stated.get(key, value)) != value and (value is not None or found):
                raise self.unsupported(f"{owner} {key} is {found!r:.80}")

    def json(self, name: str) -> Any:
        """A JSON file's content, which is empty if the model has no such file."""
        path = self.folder / name
        try:
            return json.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        except ValueError as error:
            raise self.error(f"{name} is not JSON ({error})", "Download it again") from None

    def weights(self) -> Path:
        self.check_weights()
        if not (path := self.folder / WEIGHTS).is_file():
            with self._explained(self.revision):
                huggingface_hub.hf_hub_download(self.model, WEIGHTS, revision=self.revision)
        return path

    def check_weights(self) -> None:
        """Raises `EncoderError` unless the weights can be had, and does not download them."""
        if not (self._hub_has_weights or (self.folder / WEIGHTS).is_file()):
            raise self.error(f"it has no {WEIGHTS}", "Save it again with sentence-transformers")

    def _snapshot(self, revision: str | None) -> Path:
        """The cache's folder, with the small files. `snapshot_download` has no time limit."""
        cached = self._cached(revision)
        # A commit never changes. Other programs fill the cache too, but may skip the modules.
        if cached and cached.name == revision and (cached / "modules.json").is_file():
            return cached
        try:
            info = huggingface_hub.model_info(self.model, revision=revision, timeout=HUB_SECONDS)
            names = [file.rfilename for file in info.siblings or []]
            for name in names:
                if any(PurePosixPath("/", name).match(f"/{pattern}") for pattern in SMALL_FILES):
                    huggingface_hub.hf_hub_download(self.model, name, revision=info.sha)
            if "config.json" not in names:
                raise self.unsupported("it has no config.json")
            self._hub_has_weights = WEIGHTS in names
            if cached and cached.name == info.sha:
                return cached
            # Asked for by its branch, a file makes the cache note which commit that names.
            config = huggingface_hub.hf_hub_download(self.model, "config.json", revision=revision)
            return Path(config).parent
        except Exception as error:
            if cached and not isinstance(error, errors.RevisionNotFoundError):
                return cached
            raise

    def _cached(self, revision: str | None) -> Path | None:
        path = huggingface_hub.try_to_load_from_cache(self.model, WEIGHTS, revision=revision)
        return Path(path).parent if isinstance(path, str) else None

    @contextmanager
    def _explained(self, revision: str | None) -> Iterator[None]:
        try:
            with disable_progress_bars():
                yield
        except EncoderError:
            raise
        except errors.RevisionNotFoundError:
            raise self.error(
                f"the hub has no revision {revision}", "Correct or remove `revision`"
            ) from None
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise self.error(
                "it is no folder, and the hub shows no such model",
                "Check the name. For a private model, set HF_TOKEN",
            ) from None
        except Exception as error:  # The hub's client passes on its HTTP library's own errors.
            cause = str(error.__cause__ or error).partition("\n")[0][:160].rstrip(".")
            raise self.error(
                f"it is not in the cache, and the hub is out of reach or refuses it ({cause})",
                "Check the name and the connection, name a folder that holds the model, "
                f"or remove [{self._section}] from the config",
            ) from None


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for pattern in (*SMALL_FILES, WEIGHTS):
        for path in sorted(folder.glob(pattern)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
