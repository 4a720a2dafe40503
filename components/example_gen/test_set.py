"""How a task says what must be held out, and makes its test set from that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from corpora.records import Question
from corpora.source import Source

if TYPE_CHECKING:
    from components.example_gen.intake import Intake

THREADS_SHARE = 0.1
LEAST_THREADS = 5


class HoldOut(NamedTuple):
    """What is kept from training. There is one split for all the tasks.

    Attributes:
        method: The main test set's source, in words for the report.
        posts, questions: The shares of the threads, and of the training questions.
        at_least: How many threads that is in tiny data.
        definitions: Further threads: those of some tags' definitions.
        made: Training questions, each of which stands in for the definition that is its `thread`.
    """

    method: str = ""
    posts: float = 0.0
    questions: float = 0.0
    at_least: int = 0
    definitions: frozenset[str] = frozenset()
    made: tuple[Question, ...] = ()

    def with_threads(self) -> "HoldOut":
        """With a tenth of the threads too."""
        method = self.method or "held-out threads"
        return self._replace(method=method, posts=THREADS_SHARE, at_least=LEAST_THREADS)


class TestSet(ABC):
    """ExampleGen calls `hold_out`, splits the corpus, and then calls the others.

    Args:
        data: All that was read: its `corpus`, `catalogue`, `survey` and `tables`.
        files: Those that the task's `test_settings` name.

    Attributes:
        problem: Why the task cannot be trained on this data, if it cannot.
    """

    __test__ = False  # For pytest, which would go by the name.
    problem = ""

    def __init__(self, data: "Intake", files: Mapping[str, list[Source]]) -> None:
        self.data, self.files = data, files

    def hold_out(self, so_far: HoldOut) -> HoldOut:
        """Adds what this task needs to what those before it asked for. The main task is first."""
        return so_far.with_threads()

    @abstractmethod
    def examples(self) -> Iterable[Mapping[str, Any]]:
        """Rows of JSON's values, with the `features` of the task's `Exam`."""

    def figures(self) -> dict[str, Any]:
        """Further keys for the summary of the data."""
        return {}

    def warnings(self) -> Iterable[str]:
        return ()
