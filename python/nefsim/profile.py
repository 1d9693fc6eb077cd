"""The tables of `Simulator.print_profiling`, `print_plans` and `print_python_calls`."""

from collections.abc import Sequence

# Name, launches, seconds, operations, bytes and members.
Kernel = tuple[str, int, float, float, float, str]
PythonCall = tuple[float, str, str]  # seconds, when it is called, and what it is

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


def python_table(calls: Sequence[PythonCall], steps: int) -> str:
    """The dearest come first."""
    lines = [f"{'seconds':>10}{'µs a step':>11}  {'called':<9}  part"]
    for seconds, way, what in sorted(calls, key=lambda call: -call[0]):
        lines.append(f"{seconds:10.4f}{1e6 * seconds / max(steps, 1):11.2f}  {way:<9}  {what}")
    return "\n".join(lines if calls else ["Python is not called during a run"])
