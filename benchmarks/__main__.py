"""Runs the parts named on the command line, or all of them, and prints Markdown tables."""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def show(value: float, unit: str) -> str:
    if unit == "s":
        scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
        value *= scale
    return f"{float(f'{value:.3g}'):g} {unit}"


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
    if unknown := set(sys.argv[1:]) - set(names):
        sys.exit(f"no such part: {', '.join(unknown)}; choose from {', '.join(names)}")
    if len(chosen := sys.argv[1:] or names) > 1:
        for name in chosen:  # so that no part's memory or caches count in the next
            subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
    elif measure := getattr(importlib.import_module(f"benchmarks.{chosen[0]}"), "measure", None):
        print(f"\n### {chosen[0]}\n\n| What | Ours | Peer or floor | Theirs | Theirs / ours |\n|---|---|---|---|---|")
        for row in measure():
            ours, theirs = show(row.ours, row.unit), show(row.theirs, row.unit)
            ratio = float(f"{row.theirs / row.ours:.3g}") if row.ours else float("inf")
            print(f"| {row.what} | {ours} | {row.peer} | {theirs} | {ratio:g}x |", flush=True)


if __name__ == "__main__":
    main()
