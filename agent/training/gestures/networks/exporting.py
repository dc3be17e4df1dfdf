"""A speaker's network as a HUGIN .net or a BIF file."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from agent.errors import UserError
from agent.files import write_whole
from agent.planner.gnetic.network import Network
from agent.training.gestures.networks.importing import is_net


def export_network(network: Network, path: Path) -> None:
    """Writes the network. The formats have no escapes, so `_` stands for any character that they reserve."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.readwrite import BIFWriter, NETWriter

    writer = NETWriter if is_net(path) else BIFWriter
    node = dict(zip(network.states, _plain(list(network.states), r"\W|^(?=\d)"), strict=True))
    states = {node[name]: _plain(values, r"[^\w.-]") for name, values in network.states.items()}
    model = DiscreteBayesianNetwork()
    model.add_nodes_from(node.values())
    for name, table in network.tables.items():
        parents, size = [node[parent] for parent in network.parents[name]], table.shape[-1]
        model.add_edges_from((parent, node[name]) for parent in parents)
        model.add_cpds(TabularCPD(node[name], size, table.reshape(-1, size).T, parents, table.shape[:-1], states))
    write_whole(path, str(writer(model)).encode())


def _plain(names: Sequence[str], reserved: str) -> list[str]:
    plain = [re.sub(reserved, "_", name) for name in names]
    ((commonest, count),) = Counter(plain).most_common(1)
    if count > 1:
        twin = names[plain.index(commonest)]
        raise UserError(f"{twin!r} differs from another name only in punctuation, which is lost: rename it")
    return plain
