"""The running step: a live bar on a terminal, and plain lines anywhere else."""

import time
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from clozeflow.terminal.escaping import escaped
from components.progress import Progress

_PLAIN_INTERVAL = 15.0


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{seconds:.1f} s"


class Display:
    """Shows one step at a time. Use it as a context manager."""

    def __init__(self, screen: TextIO, live: bool = True) -> None:
        screen = getattr(screen, "unescaped", screen)
        self._console = Console(file=screen, highlight=False, markup=False, emoji=False)
        self._is_live = live and self._console.is_terminal
        self._label = ""
        self._started = self._last_line = time.monotonic()
        self._first: tuple[float, Progress] | None = None
        self._latest: tuple[float, Progress] | None = None
        self._live = Live(
            console=self._console,
            get_renderable=self._render,
            refresh_per_second=2,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> "Display":
        if self._is_live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def start(self, label: str) -> None:
        self._label = label
        self._started = self._last_line = time.monotonic()
        self._first = self._latest = None

    def advance(self, progress: Progress) -> None:
        now = time.monotonic()
        first = self._first
        if not first or first[1].unit != progress.unit or progress.done < first[1].done:
            self._first = (now, progress)
        self._latest = (now, progress)
        if not self._is_live and now - self._last_line > _PLAIN_INTERVAL:
            self._last_line = now
            self.say(f"{self._label}  {self._pace()}")

    def finish(self, cached: bool = False) -> float:
        """Prints the step's line, and returns the seconds that it took."""
        seconds = time.monotonic() - self._started
        self.say(f"{self._label:<28}{'cached' if cached else duration(seconds):>12}", cached)
        self.start("")
        return seconds

    def say(self, line: str, dim: bool = False, style: str | None = None) -> None:
        self._console.print(escaped(line), style="dim" if dim else style, soft_wrap=True)

    def _pace(self) -> str:
        """The share done, the rate and the time left, as far as they are known."""
        first, latest = self._first, self._latest
        if not (first and latest):
            return ""
        done, total, unit = latest[1]
        parts = [f"{done / total:.0%}" if total else f"{done:,.0f} {unit}"]
        if latest[0] > first[0] and done > first[1].done:
            rate = (done - first[1].done) / (latest[0] - first[0])
            parts.append(f"{rate:,.{0 if rate >= 10 else 2}f} {unit}/s")
            if total:
                parts.append(f"{duration(max(total - done, 0) / rate)} left")
        return ", ".join(parts)

    def _render(self) -> Table:
        row = Table.grid(padding=(0, 2))
        if self._label:
            done, total, _ = self._latest[1] if self._latest else (0, 0, "")
            bar = ProgressBar(total=total or None, completed=done, width=16)
            pace = self._pace() or duration(time.monotonic() - self._started)
            row.add_row(Text(self._label), bar, Text(pace))
        return row
