"""`gesture-agent network`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Model
from agent.errors import UserError


def command(
    speaker: Annotated[str, typer.Option(metavar="NAME", help="Whose network.")] = "average",
    model: Model = None,
    target: Annotated[Path | None, typer.Option("--export", metavar="FILE", help="Write it as .net or .bif.")] = None,
    source: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Read it from .net or .bif.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The model folder that --import adds to.")] = None,
) -> None:
    """Show a speaker's links, or export or import the network as HUGIN .net or BIF."""
    from agent.planner.gnetic.vocabulary import CHOICES
    from agent.planner.planner import Planner
    from agent.training.gestures.exchange import add_speaker, export_network, import_network
    from agent.training.gestures.summary import link_table
    from agent.training.report import print_tables

    if bool(source) != bool(out):
        raise UserError("--import FILE and --out DIR go together: give both")
    if source and out:
        add_speaker(out, speaker, import_network(source), source.name)
    styles = Planner(out or model).styles
    speaker = styles.choose(speaker)
    network = styles.network(speaker)
    if target:
        export_network(network, target)
    else:
        parents = {choice: network.parents[choice] for choice in CHOICES}
        print_tables([link_table(speaker, parents, styles.manifest.links.get(speaker, {}))])
