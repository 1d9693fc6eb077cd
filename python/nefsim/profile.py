"""The tables of `Simulator.print_profiling` and `print_plans`."""

from collections.abc import Sequence

# Name, launches, seconds, operations, bytes and members.
Kernel = tuple[str, int, float, float, float, str]

HEADINGS = ("seconds", "launches", "GFLOP/s", "GB/s")


def profile_table(kernels: Sequence[Kernel], sort: int | None) -> str:
    """The largest values of column `sort` come first."""
    rows = []
    for name, launches, seconds, operations, size, members in kernels:
        per_second = 1e-9 / seconds if seconds > 0 else 0
        rows.append((seconds, launches, operations * per_second, size * per_second, f"{name}: {members}"))
    rows.sort(key=lambda row: row[sort or 0], reverse=True)
    lines = ["".join(f"{heading:>10}" for heading in HEADINGS) + "  kernel"]
    lines += ["{:10.4f}{:10d}{:10.2f}{:10.2f}  {}".format(*row) for row in rows]
    lines.append(f"{sum(row[0] for row in rows):10.4f}{sum(row[1] for row in rows):10d}{'':22}in all")
    return "\n".join(lines)


def plan_table(kernels: Sequence[Kernel]) -> str:
    return "\n".join(f"{name}: {members}" for name, *_, members in kernels)
