"""Runs the benchmarks, and writes a table, JSON and a chart. docs/performance.md has the method."""

import argparse
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import analysis
import arguments
import chart
import loading
import micro
import order
import precision
import programs
import servers
import startup
from figures import Figure, Figures
from harness import Guest, Root
from rig import PROGRAMS, CountingRig, Rig
from targets import targets

KERNEL = "6.12"
COSTS: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    "micro": micro.measure,
    "servers": servers.measure,
    "arguments": arguments.measure,
    "programs": programs.measure,
    "start-up": startup.measure,
    "plugins": loading.measure,
}
OTHERS: dict[str, Callable[[Root], Iterator[Figure]]] = {
    "analysis": analysis.measure,
    "precision": precision.measure,
    "order": order.measure,
}


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{len(models)} x {models[0]}, Linux {platform.release()}"


def measure_costs(rigs: Sequence[Rig], parts: Sequence[str]) -> Figures:
    figures = Figures()
    for rig in rigs:
        for part in parts:
            print(f"==> {part}, in {rig.unit}", file=sys.stderr)
            figures += COSTS[part](rig)
    return figures


def write(figures: Figures, rig: Rig, directory: Path) -> str:
    """Gives the table. The chart shows what `rig` has measured."""
    everything = Figures([*figures, *targets(figures)])
    table = f"# {hardware()}\n\n{everything.as_tables()}"
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "results.md").write_text(table)
    (directory / "results.json").write_text(everything.as_json(hardware=hardware()))
    chart.draw(figures, rig, directory / "results.svg")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*COSTS, *OTHERS], default=[*COSTS, *OTHERS])
    parser.add_argument("--quick", action="store_true", help="few and small runs, for a trial")
    parser.add_argument("--no-guest", action="store_true", help="count no instructions")
    parser.add_argument("--output", type=Path, default=PROGRAMS, metavar="DIRECTORY")
    options = parser.parse_args()
    parts = [part for part in COSTS if part in options.only]
    with Root() as root:
        rigs = [Rig(root, options.quick)]
        figures = measure_costs(rigs, parts)
        for part in (part for part in OTHERS if part in options.only):
            print(f"==> {part}", file=sys.stderr)
            figures += OTHERS[part](root)
        if parts and not rigs[0].has_module and not options.no_guest:
            with Guest(KERNEL, module=False, icount=True) as guest:
                rigs.append(CountingRig(guest, options.quick))
                figures += measure_costs(rigs[1:], parts)
    print(write(figures, rigs[-1], options.output), end="")
    print(f"==> Wrote results.md, .json and .svg in {options.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
