"""The text of HUGIN .net and BIF files, as states and tables.

pgmpy's readers are not used: they take seconds on a table of our size, and stop at the comments that HUGIN writes.
"""

import math
import re
from itertools import product

import numpy as np

from agent.arrays import Array
from agent.planner.gnetic.network import MAX_TABLE_CELLS
from agent.planner.gnetic.vocabulary import States

Tables = dict[str, tuple[list[str], Array]]  # variable -> its parents, and its probabilities with its own axis last

# Properties and comments, which are dropped, and quoted names, which may look like either.
_BIF_ASIDE = re.compile(r';\s*+property\b[^;]*|{\s*+property\b[^;]*|"[^"\n]*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_WORD = re.compile(r'"[^"]*"|[^\s,|(){}";]+')


def read_bif(text: str) -> tuple[States, Tables]:
    text = _BIF_ASIDE.sub(lambda found: {'"': found[0], "/": ""}.get(found[0][0], found[0][0]), text)
    states, families = {}, {}
    for block in text.split("}"):
        head, _, body = block.partition("{")
        kind, *names = _words(head) or [""]
        if kind == "variable":
            states[names[0]] = tuple(_words(body.partition("{")[2]))
        elif kind == "probability":
            families[names[0]] = names[1:], body
    tables = {node: (parents, _bif_table(node, parents, body, states)) for node, (parents, body) in families.items()}
    return states, tables


def _bif_table(node: str, parents: list[str], body: str, states: States) -> Array:
    """From a row for each combination of the parents, a `default` row, or a `table` with the node's own axis first."""
    if math.prod(len(states[name]) for name in (*parents, node)) > MAX_TABLE_CELLS:
        raise ValueError(f"the table of `{node}` is over the limit of {MAX_TABLE_CELLS} numbers")
    rows, default = {}, ""
    for entry in body.replace(",", " ").split(";"):
        given, bracket, numbers = entry.partition(")")
        if bracket:
            rows[tuple(_words(given))] = numbers
        elif "default" in entry:
            default = entry.replace("default", "")
        elif "table" in entry:
            return np.array(entry.split()[1:], float).reshape(len(states[node]), -1).T
    ordered = [rows.get(values, default) for values in product(*(states[name] for name in parents))]
    return np.array(" ".join(ordered).split(), float)


def _words(text: str) -> list[str]:
    return [word.strip('"') for word in _WORD.findall(text)] if '"' in text else _WORD.findall(text)


def read_net(text: str) -> tuple[States, Tables]:
    quoted: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quoted.append(match[1] or "")
        return "" if match[1] is None else f"#{len(quoted) - 1}"

    states, tables = {}, {}
    for block in re.sub(r'"([^"\n]*)"|%[^\n]*', set_aside, text).split("}"):
        head, _, body = block.rpartition("{")
        kind, *names = re.findall(r"\w+", head.rpartition("{")[2]) or [""]
        fields = {key.strip(): value for key, _, value in (field.partition("=") for field in body.split(";"))}
        if kind == "potential":
            tables[names[0]] = names[1:], np.array(re.findall(r"[^\s()]+", fields.get("data", "")), float)
        elif kind in ("node", "discrete"):
            states[names[-1]] = tuple(
                quoted[int(v[1:])] if v[0] == "#" else v for v in re.findall(r"[^\s()]+", fields["states"])
            )
        elif kind in ("decision", "utility", "continuous"):
            raise ValueError(f"`{names[-1]}` is a {kind} node: keep only the discrete chance nodes")
    return states, tables
