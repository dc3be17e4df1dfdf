"""Plots the tables of `replay --tables DIR`: python examples/plot_study.py DIR PLOT.png"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

folder, picture = map(Path, sys.argv[1:])
as_text = {"dtype": {"subject": str, "marker": str, "text": str}, "keep_default_na": False}  # even 007 and NA
emotions = pd.read_csv(folder / "emotions.csv", parse_dates=["time"], **as_text)
emotions = emotions[emotions.tracking == "ok"]
markers = pd.read_csv(folder / "markers.csv", **as_text)

figure, axes = plt.subplots(figsize=(9, 3.5), layout="constrained")
for subject, rows in emotions.groupby("subject"):
    axes.plot(rows.elapsed_s, rows.valence, label=subject)
for marker in markers.itertuples():
    axes.axvline(marker.elapsed_s, color="grey", linestyle=":")
    axes.text(marker.elapsed_s, 0.9, f" {marker.text}", parse_math=False)
axes.set(xlabel="Seconds since the agent started", ylabel="Expressed valence", ylim=(-1, 1))
axes.legend(loc="lower right")
figure.savefig(picture)
print(emotions.groupby(["subject", "marker"])[["activation", "valence"]].mean().round(2))
