"""The error that a user can mend."""

from typing import Any


class InputError(ValueError):
    """Bad input or config. The message names the place, the cause and the way out."""


class DamagedExport(InputError):
    """Much of the served text has vanished from the data. It ends a run as a refusal.

    Attributes:
        data: The counts as read, for the report.
    """

    data: dict[str, Any]
