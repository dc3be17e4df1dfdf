"""A HUGIN .net or a BIF file as a speaker's style."""

import logging
import re
from pathlib import Path

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import read_text
from agent.planner.gnetic.learned import MAX_STATES, MAX_VARIABLES, find_fault
from agent.planner.gnetic.network import FLOOR, Factor, Style
from agent.planner.gnetic.vocabulary import CHOICES, States, spellings
from agent.tables import column_name, match_columns, near_misses
from agent.training.gestures.corpus.encoding import MAX_NAME
from agent.training.gestures.networks.bif import read_bif
from agent.training.gestures.networks.hugin import read_net
from agent.training.gestures.networks.syntax import WrittenNetwork

log = logging.getLogger(__name__)

_UNNAMED_NODE = re.compile(r"C\d+")  # as HUGIN's editor names them


def is_net(path: Path) -> bool:
    if path.suffix.lower() not in (".net", ".bif"):
        raise UserError(f"{path}: name the file .net for HUGIN's format or .bif for BIF")
    return path.suffix.lower() == ".net"


def import_network(path: Path, known: States) -> Style:
    """Reads a style, spelled as in `known`. The later choices are read given `gesture` true, and without `none`."""
    read = read_net if is_net(path) else read_bif
    try:
        style = _to_style(read(read_text(path)), known)
    except ValueError as error:
        raise UserError(f"cannot read the network in {path}: {str(error)[:300]}") from None
    for name, wanted in near_misses(style.states, known).items():
        log.warning("%s: the node `%s` looks like `%s`: rename it to have it read as that", path, name, wanted)
    if not style.factors:
        raise UserError(f"{path} has no node named {', '.join(CHOICES)}: rename those that are choices")
    if fault := find_fault(style):
        raise UserError(f"{path}: {fault}")
    return style


def _to_style(written: WrittenNetwork, known: States) -> Style:
    names = _variable_names(written, known)
    style, kept = Style({}, {}, {}), {}
    for node, name in names.items():
        values = written.states[node]
        if len(values) > MAX_STATES or not all(0 < len(text) <= MAX_NAME for text in (name, *values)):
            raise ValueError(f"`{node}` needs up to {MAX_STATES} values, and names of 1 to {MAX_NAME} characters")
        spelled = spellings(known.get(name, ()))
        values = tuple(spelled.get(column_name(value).lstrip("_"), value) for value in values)  # aGrUM writes `_2h`
        kept[node] = [i for i, value in enumerate(values) if name not in CHOICES or value.lower() != "none"]
        style.states[name] = tuple(values[i] for i in kept[node])
        if not kept[node]:
            raise ValueError(f"`{node}` needs a value other than `none`")
    for node, (parent_nodes, weights) in written.tables.items():
        name, parents = names[node], [names[parent] for parent in parent_nodes]
        table = _probabilities(node, weights)[np.ix_(*(kept[member] for member in (*parent_nodes, node)))]
        if name in CHOICES[1:] and "gesture" in parents:
            if "true" not in style.states["gesture"]:
                raise ValueError("`gesture` needs the values true and false, or yes and no")
            table = np.moveaxis(table, parents.index("gesture"), 0)[style.states["gesture"].index("true")]
            parents.remove("gesture")
        table = table.clip(min=FLOOR)
        table /= table.sum(-1, keepdims=True)
        if parents or name in CHOICES:
            style.factors[name] = [Factor(tuple(parents), np.log(table))]
        else:
            style.priors[name] = table
    return style


def _variable_names(written: WrittenNetwork, known: States) -> dict[str, str]:
    """Returns the planner's name for each node."""
    nodes = list(written.states)
    if not 0 < len(nodes) <= MAX_VARIABLES:
        raise ValueError(f"it declares {len(nodes)} variables, and needs from 1 to {MAX_VARIABLES}")
    if lacking := [node for node in nodes if node not in written.tables]:
        raise ValueError(f"`{lacking[0]}` has no table")
    shown = [(_UNNAMED_NODE.fullmatch(node) and written.labels.get(node)) or node for node in nodes]
    names = match_columns(shown, known)
    if twins := [node for node, name in zip(nodes, names, strict=True) if names.count(name) > 1]:
        raise ValueError(f"`{twins[0]}` needs a name of its own")
    return dict(zip(nodes, names, strict=True))


def _probabilities(node: str, weights: Array) -> Array:
    """Scales each row to add up to 1. People fill a row with zeros where its situation cannot arise."""
    largest = weights.max(-1, keepdims=True)
    if empty := int((largest == 0).sum()):
        log.warning("%d rows in the table of `%s` are all zeros, so their values are equally likely", empty, node)
    scaled = np.divide(weights, largest, out=np.ones(weights.shape), where=largest > 0)  # so that no sum overflows
    table: Array = scaled / scaled.sum(-1, keepdims=True)
    return table
