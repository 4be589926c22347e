"""Draws what each variant adds to the calls, servers and programs."""

from pathlib import Path

import matplotlib
from figures import COUNTED, Figures
from matplotlib.figure import Figure as Canvas
from rig import BESIDE, DEFAULT, EVERYTHING, SECCOMP, USER, Rig

COLOURS = {
    SECCOMP: "#9a9a9a",
    USER: "#4c9a63",
    BESIDE: "#9ecae1",
    DEFAULT: "#1f62a7",
    EVERYTHING: "#e08a1e",
}
CALLS = [f"{call}, depth 16" for call in "getppid open mmap socket connect fork".split()]


def percentages(figures: Figures, rig: Rig, tables: list[str]) -> dict[str, dict[str, float]]:
    """By variant, and then by work."""
    base = rig.variants[0].name
    added: dict[str, dict[str, float]] = {}
    for figure in figures:
        shown = figure.table != "Calls" or figure.work in CALLS
        if shown and figure.table in tables and figure.unit == rig.unit and figure.variant != base:
            ratio = figure.over(figures.find(figure.table, figure.work, base, rig.unit))
            added.setdefault(figure.variant, {})[figure.work] = round(1000 * (ratio.value - 1)) / 10
    return added


def draw(figures: Figures, rig: Rig, path: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "enx", "font.size": 9})
    canvas = Canvas((9.5, 4.8), layout="constrained")
    colours = {variant.name: colour for variant, colour in COLOURS.items()}
    panels = {"Servers and programs": ["A request", "A run"], "Single calls": ["Calls"]}
    for axes, (title, tables) in zip(canvas.subplots(1, 2), panels.items(), strict=True):
        added = percentages(figures, rig, tables)
        names = [name for name in colours if name in added] or list(added)
        for index, name in enumerate(names):
            height, works = 0.85 / len(names), added[name]
            places = [row + (index - (len(names) - 1) / 2) * height for row in range(len(works))]
            bars = axes.barh(places, works.values(), height, label=name, color=colours.get(name))
            axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=7)
            axes.set_yticks(range(len(works)), [work.split(", depth")[0] for work in works])
        unit = COUNTED if rig.unit == COUNTED else "CPU time"
        axes.set(title=title, xlabel=f"% more {unit} than {rig.variants[0].name}")
        axes.margins(x=0.12, y=0.02)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        if names and not any(panel.get_legend() for panel in canvas.axes):
            axes.legend(frameon=False)
    canvas.savefig(path, metadata={"Date": None, "Creator": None})
