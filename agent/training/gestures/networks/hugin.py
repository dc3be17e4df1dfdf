"""HUGIN's NET language: discrete chance nodes, in a `net` or in one `class`."""

import logging
import math
from itertools import pairwise

import numpy as np

from agent.training.gestures.networks.syntax import Declaration, NetworkText, Potential, WrittenNetwork, numbers

log = logging.getLogger(__name__)

_COMMENT = r"%[^\n]*"
_NODES = ("node", "discrete")
_OTHER_NODES = ("decision", "utility", "continuous", "function", "instance")


def read_net(text: str) -> WrittenNetwork:
    source, network = NetworkText(text, _COMMENT), WrittenNetwork()
    declarations = source.declarations((*_NODES, *_OTHER_NODES, "potential"))
    for declaration in sorted(declarations, key=lambda declaration: declaration.keyword == "potential"):
        attributes = _attributes(declaration)
        with declaration.naming_errors():
            if declaration.keyword == "potential":
                network.tables[declaration.names[0]] = _table(declaration, attributes, network)
            elif declaration.keyword in _OTHER_NODES or set(declaration.names[:-1]) & set(_OTHER_NODES):
                raise ValueError("only discrete chance nodes can be read: remove the others")
            else:
                node = declaration.names[-1]
                network.add_node(node, _states(source, attributes))
                network.labels[node] = " ".join(source.words(attributes.get("label", "")))
    return network


def _attributes(declaration: Declaration) -> dict[str, str]:
    pairs = (statement.partition("=") for statement in declaration.body.split(";"))
    return {name.strip().lower(): value for name, _, value in pairs}


def _states(source: NetworkText, attributes: dict[str, str]) -> list[str]:
    """Returns a node's values. HUGIN leaves their names empty where the node's subtype gives them."""
    names = source.words(attributes.get("states", ""))
    if all(names):
        return names
    subtype, values = attributes.get("subtype", "").strip(), source.words(attributes.get("state_values", ""))
    if subtype == "boolean":
        return ["false", "true"]
    if subtype == "number":
        return values
    if subtype == "interval":
        return [f"{low} - {high}" for low, high in pairwise(values)]
    raise ValueError("give each of its states a name")


def _table(declaration: Declaration, attributes: dict[str, str], network: WrittenNetwork) -> Potential:
    """Reads a table. As in HUGIN, a row may be on any scale, such as counts, and one with no `data` is uniform."""
    node, *parents = declaration.names
    shape = network.reserve_table(node, parents)
    if "data" in attributes:
        return Potential(parents, numbers(attributes["data"], math.prod(shape)).reshape(shape))
    if "model_data" in attributes:
        raise ValueError("it has expressions but no `data`: have HUGIN generate the table, and save it again")
    log.warning(
        "line %d: the potential of `%s` has no `data`, so its values are equally likely", declaration.line, node
    )
    return Potential(parents, np.ones(shape))
