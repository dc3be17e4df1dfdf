"""The Bayesian Interchange Format, as JavaBayes, bnlearn, aGrUM and pgmpy write it."""

import math

import numpy as np

from agent.arrays import Array
from agent.training.gestures.networks.syntax import Declaration, NetworkText, Potential, WrittenNetwork, numbers

ROUNDING = 0.02  # how far a row's sum may be from 1

# A property may hold anything up to its semicolon, which stays to end the statement before it.
_COMMENT = r'//[^\n]*|/\*.*?(?:\*/|\Z)|(?<=[{;])\s*+property\b(?:"[^"\n]*+"|[^;])*+|(?<=\n)[ \t]*+property\b[^;]*+'


def read_bif(text: str) -> WrittenNetwork:
    source, network = NetworkText(text, _COMMENT), WrittenNetwork()
    declarations = source.declarations(("variable", "probability"))
    for declaration in sorted(declarations, key=lambda declaration: declaration.keyword != "variable"):
        with declaration.naming_errors():
            if declaration.keyword == "variable":
                network.add_node(declaration.names[0], source.words(declaration.body.partition("{")[2]))
            else:
                network.tables[declaration.names[0]] = _table(source, declaration, network)
    return network


def _table(source: NetworkText, declaration: Declaration, network: WrittenNetwork) -> Potential:
    """Reads a `table`, whose first axis is the node's own, or else a `default` row and rows for parents' values."""
    node, *parents = declaration.names
    shape = network.reserve_table(node, parents)
    rows, whole = [], {}
    for entry in declaration.body.split(";"):
        keyword, *rest = entry.split(maxsplit=1) or [""]
        if keyword.startswith("("):
            rows.append(entry.partition(")")[::2])
        elif keyword.lower() in ("table", "default"):
            whole[keyword.lower()] = "".join(rest)
        elif keyword:
            raise ValueError(f"{' '.join(source.words(entry))[:40]!r} is not a row, a `table` or a `default`")
    if "table" in whole:
        weights = numbers(whole["table"], math.prod(shape)).reshape(shape[-1], -1).T.reshape(shape)
    else:
        weights = np.full(shape, numbers(whole["default"], shape[-1]) if "default" in whole else np.nan)
    if rows:
        positions = [{value: i for i, value in enumerate(network.states[name])} for name in parents]
        _fill_rows(weights, source, rows, positions)
    if np.isnan(weights).any():
        raise ValueError("it needs a row for each combination of the parents' values, or a `default`")
    sums = weights.sum(-1)
    if not (np.isclose(sums, 1, atol=ROUNDING) | (sums == 0)).all():  # aGrUM writes zeros for what it never saw
        raise ValueError("each row must be probabilities that add up to 1")
    return Potential(parents, weights)


def _fill_rows(
    weights: Array, source: NetworkText, rows: list[tuple[str, str]], positions: list[dict[str, int]]
) -> None:
    """Fills the table from rows, each of which is the text of its parents' values and of its probabilities."""
    size = weights.shape[-1]
    written = [row.replace(",", " ") for _, row in rows]
    for (given, _), row in zip(rows, written, strict=True):
        if len(row.split()) != size:
            raise ValueError(f"the row for {', '.join(source.words(given))[:80]} needs {size} numbers")
    values = source.words(" ".join(given for given, _ in rows))
    if len(values) != len(rows) * len(positions):
        raise ValueError(f"each row must start with the values of {len(positions)} parents")
    try:
        index = [[position[value] for value in values[i :: len(positions)]] for i, position in enumerate(positions)]
    except KeyError as error:
        raise ValueError(f"{str(error)[:80]} is not a value of that parent") from None
    weights[tuple(index)] = numbers(" ".join(written), len(rows) * size).reshape(-1, size)
