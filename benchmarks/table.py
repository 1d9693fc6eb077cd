"""A table of trials, and its Markdown."""

import contextlib
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from processes import Report
from trials import Trial

Reports = dict[str, Report]  # by the trial's name
Column = Callable[[Reports], float | int | str]  # raises KeyError for a figure that was not taken


@dataclass
class Row:
    name: str
    trials: dict[str, Trial]
    reports: Reports = field(default_factory=dict)


@dataclass
class Table:
    heading: str  # of the rows' names
    rows: list[Row]
    columns: dict[str, Column]
    summary: Callable[["Table"], str] = lambda table: ""

    def values(self, column: Callable[[Reports], float]) -> dict[str, float]:
        found = {}
        for row in self.rows:
            with contextlib.suppress(KeyError):
                found[row.name] = column(row.reports)
        return found

    def markdown(self) -> str:
        """Leaves out empty columns, and lists the failures below."""
        cells = {title: [cell(column, row) for row in self.rows] for title, column in self.columns.items()}
        cells = {self.heading: [f"`{row.name}`" for row in self.rows]} | {
            title: texts for title, texts in cells.items() if any(texts)
        }
        head, *body = (f"| {' | '.join(line)} |" for line in [list(cells), *zip(*cells.values(), strict=True)])
        failures = [
            f"- `{row.name}`, {name}: {report['failure']}"
            for row in self.rows
            for name, report in row.reports.items()
            if "failure" in report
        ]
        parts = [[head, "|---|" + "--:|" * (len(cells) - 1), *body], [self.summary(self)], failures]
        return "\n\n".join(text for lines in parts if (text := "\n".join(lines)))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def cell(column: Column, row: Row) -> str:
    try:
        value = column(row.reports)
    except KeyError:
        return ""
    except (TypeError, ZeroDivisionError):  # nefsim reports what is not finite as null
        return "no number"
    return value if isinstance(value, str) else f"{value:,}" if isinstance(value, int) else figure(value)


def count(trial: str, key: str) -> Column:
    return lambda reports: int(reports[trial][key])


def number(trial: str, *keys: str) -> Callable[[Reports], float]:
    """Several keys lead into inner reports."""

    def find(reports: Reports) -> float:
        report = reports[trial]
        for key in keys[:-1]:
            report = report[key]
        return float(report[keys[-1]])

    return find


def step(trial: str) -> Callable[[Reports], float]:
    return number(trial, "us_per_step")


def quotient(above: Callable[[Reports], float], below: Callable[[Reports], float]) -> Callable[[Reports], float]:
    return lambda reports: above(reports) / below(reports)


def ratio(above: Callable[[Reports], float], below: Callable[[Reports], float]) -> Column:
    return lambda reports: f"{figure(above(reports) / below(reports))}×"


def describe_ratios(ratios: dict[str, float]) -> str:
    median, worst = statistics.median(ratios.values()), min(ratios, key=ratios.__getitem__)
    return f"Of {len(ratios)} ratios the median is {figure(median)}×, and the worst {figure(ratios[worst])}× ({worst})."
