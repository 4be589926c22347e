"""What has been measured, and how it is written out."""

import dataclasses
import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabulate import tabulate

COUNTED, TIMED = "guest instructions", "ns"


@dataclass(frozen=True)
class Figure:
    table: str
    work: str
    variant: str
    unit: str
    samples: Sequence[float]
    """In a table's row, those at the same index were measured side by side."""

    @property
    def value(self) -> float:
        return statistics.median(self.samples)

    @property
    def quartiles(self) -> tuple[float, float] | None:
        if len(self.samples) < 2:
            return None
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        return low, high

    def derived(self, unit: str, samples: Iterable[float]) -> "Figure":
        return dataclasses.replace(self, unit=unit, samples=list(samples))

    def over(self, base: "Figure") -> "Figure":
        pairs = zip(self.samples, base.samples, strict=True)
        return self.derived(f"{self.unit}, x {base.variant}", (a / b for a, b in pairs))

    def less(self, base: "Figure", per: float = 1) -> "Figure":
        pairs = zip(self.samples, base.samples, strict=True)
        return self.derived(self.unit, ((a - b) / per for a, b in pairs))

    def __str__(self) -> str:
        size = abs(self.value)
        places = 0 if size > 100 else 2 if size >= 5 else 3
        low, value, high = (
            f"{number:,.{places}f}"
            for number in sorted([self.value, *(self.quartiles or [self.value] * 2)])
        )
        return value if low == high else f"{value} ({low} to {high})"


class Figures(list[Figure]):
    def find(self, table: str, work: str, variant: str, unit: str) -> Figure:
        """Raises LookupError if it was not measured."""
        for figure in self:
            if dataclasses.astuple(figure)[:4] == (table, work, variant, unit):
                return figure
        raise LookupError(table, work, variant, unit)

    def as_tables(self) -> str:
        """Markdown: medians, with their quartiles."""
        tables: dict[str, dict[str, dict[str, str]]] = {}
        for figure in self:
            rows = tables.setdefault(f"{figure.table} ({figure.unit})", {})
            rows.setdefault(figure.work, {"": figure.work})[figure.variant] = str(figure)
        return "".join(
            f"## {title}\n\n"
            f"{tabulate(rows.values(), 'keys', 'github', disable_numparse=True)}\n\n"
            for title, rows in tables.items()
        )

    def as_json(self, **context: object) -> str:
        rows = [{**dataclasses.asdict(figure), "value": figure.value} for figure in self]
        return json.dumps({**context, "figures": rows}, indent=1) + "\n"
