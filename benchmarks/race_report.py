"""The grid's figures, and the Markdown tables of them."""

import itertools
import statistics
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from race_cells import SMALL

# The function alone varies by this much between runs, so no tax counts as less than this of it.
RESOLUTION = 0.05
# A cell meets its goal at twice PySpark's speed, or within 15% of the function alone.
GOAL, NEAR = 2, 1.15
WORST = 8


class Figures(NamedTuple):
    """One cell. Times are the seconds of one run."""

    name: str
    rows: int
    alone: float
    pyspark: float
    bridge: float
    bytes_moved: int = 0  # These two are for large values.
    socket: float = 0

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]

    @property
    def speed_up(self) -> float:
        return self.pyspark / self.bridge

    @property
    def tax_share(self) -> float:
        return self.tax(self.bridge) / self.tax(self.pyspark)

    @property
    def meets_goal(self) -> bool:
        return self.speed_up >= GOAL or self.bridge <= NEAR * self.alone

    def tax(self, seconds: float) -> float:
        return max(seconds - self.alone, RESOLUTION * self.alone)


def report(cells: list[Figures]) -> str:
    short = [cell.name for cell in cells if not cell.meets_goal]
    sections = [
        _means(cells),
        f"Under twice PySpark, and not within 15% of the function alone: {len(short)} cells.",
        "The lowest speed-ups:",
        _cells(sorted(cells, key=lambda cell: cell.speed_up)[:WORST]),
    ]
    if large := [cell for cell in cells if cell.socket]:
        sections += ["Large values, in GB a second, both directions added:", _large(large)]
    return "\n\n".join([*sections, "Every cell:", _cells(cells)])


def line(cell: Figures) -> str:
    times = (_milliseconds(time) for time in (cell.alone, cell.pyspark, cell.bridge))
    bound = "≤ " if cell.tax(cell.bridge) > cell.bridge - cell.alone else ""
    ratios = f"{cell.speed_up:,.1f}", bound + _percent(cell.tax_share)
    return _row([cell.name, f"{cell.rows:,}", *times, *ratios])


def _cells(cells: list[Figures]) -> str:
    header = (
        "Cell",
        "Rows",
        "Function alone, ms",
        "PySpark, ms",
        "UDF Bridge, ms",
        "Speed-up",
        "Tax",
    )
    return _table(header, map(line, cells))


def _means(cells: list[Figures]) -> str:
    def families() -> Iterator[tuple[str, list[Figures]]]:
        for family, members in itertools.groupby(cells, lambda cell: cell.family):
            yield family, list(members)
        yield f"**all but {SMALL}**", [cell for cell in cells if cell.family != SMALL]
        yield "**all**", cells

    def mean(name: str, members: list[Figures]) -> str:
        speed_up = statistics.geometric_mean(cell.speed_up for cell in members)
        share = statistics.geometric_mean(cell.tax_share for cell in members)
        return _row([name, str(len(members)), f"{speed_up:,.1f}", _percent(share)])

    rows = (mean(name, members) for name, members in families() if members)
    return _table(("Geometric mean of", "Cells", "Speed-up", "Tax"), rows)


def _large(cells: list[Figures]) -> str:
    def rates(cell: Figures) -> str:
        times = cell.socket, cell.pyspark, cell.bridge
        speeds = (f"{cell.bytes_moved / time / 1e9:.2f}" for time in times)
        return _row([cell.name, *speeds, f"{cell.tax(cell.bridge) / cell.socket:.1f}"])

    header = "Cell", "Bare socket", "PySpark", "UDF Bridge", "Our tax ÷ the socket's time"
    return _table(header, map(rates, cells))


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.01 else f"{seconds * 1000:.2f}"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.2 else f"{share:.1%}"


def _table(header: tuple[str, ...], rows: Iterable[str]) -> str:
    return "\n".join([_row(header), "|---" + "|--:" * (len(header) - 1) + "|", *rows])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
