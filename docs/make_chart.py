"""Draws the bold rows of the table in benchmarks.md: python docs/make_chart.py"""

import re
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

HERE = Path(__file__).parent
ROW = r"^\| \*\*(.+?)\*\* \|.*?\| (.+?)(?:;.*?)? \|.*?\| ([\d.]+)x"

found = re.findall(ROW, (HERE / "benchmarks.md").read_text("utf-8"), re.MULTILINE)
rows = sorted((float(ratio), work, peer) for work, peer, ratio in found)
with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "reprkit"}):
    figure = Figure((8, 0.3 * len(rows) + 0.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([row[1] for row in rows], [row[0] for row in rows], color="#0b6e4f")
    axes.bar_label(bars, [f"{ratio:g}x {peer}" for ratio, _, peer in rows], padding=4, size=9)
    axes.set(xscale="log", xlim=(1, 1000), xlabel="times as fast as the peer, on two cores")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(HERE / "images" / "benchmarks.svg", metadata={"Date": None, "Creator": None})
