"""Networks as HUGIN .net and BIF files."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agent.errors import UserError
from agent.files import read_text, write_whole
from agent.planner.gnetic.learned import (
    MAX_STATES,
    MAX_VARIABLES,
    PART,
    Manifest,
    find_fault,
    load_learned,
    save_learned,
)
from agent.planner.gnetic.network import FLOOR, MAX_TABLE_CELLS, Factor, Network, Style
from agent.planner.gnetic.vocabulary import CHOICES, States, spellings
from agent.tables import column_name
from agent.training.gestures.corpus import MAX_NAME, vocabulary
from agent.training.gestures.network_files import Tables, read_bif, read_net


def export_network(network: Network, path: Path) -> None:
    """The formats have no escapes, so `_` stands for any character that they reserve."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.readwrite import BIFWriter, NETWriter

    writer = NETWriter if _is_net(path) else BIFWriter
    node = dict(zip(network.states, _plain(list(network.states), r"\W|^(?=\d)"), strict=True))
    states = {node[name]: _plain(values, r"[^\w.-]") for name, values in network.states.items()}
    model = DiscreteBayesianNetwork()
    model.add_nodes_from(node.values())
    for name, table in network.tables.items():
        parents, size = [node[parent] for parent in network.parents[name]], table.shape[-1]
        model.add_edges_from((parent, node[name]) for parent in parents)
        model.add_cpds(TabularCPD(node[name], size, table.reshape(-1, size).T, parents, table.shape[:-1], states))
    write_whole(path, str(writer(model)).encode())


def import_network(path: Path) -> Style:
    """The later choices are read given `gesture` true, and without their value `none`."""
    read = read_net if _is_net(path) else read_bif
    try:
        written, tables = read(read_text(path))
        if not 0 < len(written) <= MAX_VARIABLES or set(written) != set(tables):
            raise ValueError(f"it needs from 1 to {MAX_VARIABLES} variables, each with one table")
        style = _to_style(written, tables)
    except KeyError as error:
        raise UserError(f"cannot read the network in {path}: {str(error)[:200]} is not declared") from None
    except (ValueError, IndexError) as error:
        raise UserError(f"cannot read the network in {path}: {str(error)[:200]}") from None
    if not style.factors:
        raise UserError(f"{path} has no node named {', '.join(CHOICES)}: rename those that are choices")
    if fault := find_fault(style):
        raise UserError(f"{path}: {fault}")
    return style


def add_speaker(folder: Path, name: str, style: Style, origin: str) -> None:
    """Put a speaker into a model folder, beside those that it has."""
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"--speaker needs a name of up to {MAX_NAME} characters")
    manifest, styles = load_learned(folder) if (folder / PART).exists() else (Manifest(source=""), {})
    manifest.source = f"{manifest.source} {name} was imported from {origin}.".strip()
    manifest.links.pop(name, None)
    save_learned(folder, manifest, styles | {name: style})


def _to_style(written: States, tables: Tables) -> Style:
    known, states, kept = vocabulary(), {}, {}
    for node, values in written.items():
        name = column_name(node)
        if name in states or len(values) > MAX_STATES or not all(0 < len(t) <= MAX_NAME for t in (name, *values)):
            raise ValueError(f"`{node}` needs a name of its own, and up to {MAX_STATES} values with short names")
        spelled = spellings(known.get(name, ()))
        values = tuple(spelled.get(column_name(value).lstrip("_"), value) for value in values)
        kept[node] = [i for i, value in enumerate(values) if name not in CHOICES or value.lower() != "none"]
        states[name] = tuple(values[i] for i in kept[node])
    style = Style(states, {}, {})
    for node, (parents, numbers) in tables.items():
        name, names = column_name(node), [column_name(parent) for parent in parents]
        shape = [len(written[member]) for member in (*parents, node)]
        if numbers.size != math.prod(shape) or numbers.size > MAX_TABLE_CELLS:
            raise ValueError(f"the table of `{node}` needs {math.prod(shape)} numbers; the limit is {MAX_TABLE_CELLS}")
        table = numbers.reshape(shape)
        if not ((table >= 0).all() and np.allclose(table.sum(-1), 1, atol=0.02)):
            raise ValueError(f"each row of the table of `{node}` must be probabilities that add up to 1")
        table = table[np.ix_(*(kept[member] for member in (*parents, node)))].clip(min=FLOOR)
        if name in CHOICES and "gesture" in names:
            table = np.moveaxis(table, names.index("gesture"), 0)[states["gesture"].index("true")]
            names.remove("gesture")
        table /= table.sum(-1, keepdims=True)
        if names or name in CHOICES:
            style.factors[name] = [Factor(tuple(names), np.log(table))]
        else:
            style.priors[name] = table
    return style


def _plain(names: Sequence[str], reserved: str) -> list[str]:
    plain = [re.sub(reserved, "_", name) for name in names]
    if len(set(plain)) < len(plain):
        twin = next(name for name, written in zip(names, plain, strict=True) if plain.count(written) > 1)
        raise UserError(f"{twin!r} differs from another name only in punctuation, which is lost: rename it")
    return plain


def _is_net(path: Path) -> bool:
    if path.suffix.lower() not in (".net", ".bif"):
        raise UserError(f"{path}: name the file .net for HUGIN's format or .bif for BIF")
    return path.suffix.lower() == ".net"
