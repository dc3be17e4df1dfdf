"""`gesture-agent network`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Force, Model
from agent.errors import UserError
from agent.files import check_replaceable

Speaker = Annotated[
    str | None, typer.Option(metavar="NAME", help="Whose network. --import needs it. Default: average.")
]


def command(
    speaker: Speaker = None,
    model: Model = None,
    target: Annotated[Path | None, typer.Option("--export", metavar="FILE", help="Write it as .net or .bif.")] = None,
    source: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Read it from .net or .bif.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The model folder that --import adds to.")] = None,
    force: Force = False,
) -> None:
    """Show a speaker's links, or export or import the network as HUGIN .net or BIF."""
    from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
    from agent.planner.planner import Planner
    from agent.training.gestures.networks.exporting import export_network
    from agent.training.gestures.networks.importing import is_net
    from agent.training.gestures.networks.links import link_table
    from agent.training.report import print_tables

    if bool(source) != bool(out):
        raise UserError("--import FILE and --out DIR go together: give both")
    if target:
        is_net(target)  # which refuses any other ending before something is written
        check_replaceable(target, force)
    if source and out:
        speaker = _add_speaker(source, out, speaker, force)
    styles = Planner(out or model).styles
    speaker = styles.resolve(speaker or AVERAGE)
    network = styles.network(speaker)
    if target:
        export_network(network, target)
    else:
        parents = {choice: network.parents[choice] for choice in CHOICES}
        print_tables([link_table(speaker, parents, styles.manifest.links.get(speaker, {}))])


def _add_speaker(source: Path, out: Path, speaker: str | None, force: bool) -> str:
    """Imports the network into the folder, and returns the speaker's name as it is stored."""
    from agent.planner.gnetic.learned import SpeakersManifest
    from agent.planner.gnetic.vocabulary import AVERAGE
    from agent.tables import clean
    from agent.training.gestures.corpus.encoding import MAX_NAME
    from agent.training.gestures.folder import ModelFolder
    from agent.training.gestures.networks.importing import import_network

    name = clean(speaker or "")
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"--import needs --speaker NAME, of up to {MAX_NAME} characters, to say whose network it is")
    if name.casefold() == AVERAGE:
        name = AVERAGE
    folder = ModelFolder(out)
    style = import_network(source, folder.known_states())
    folder.add({name: style}, SpeakersManifest(source=f"{name} was imported from {clean(source.name)}."), force)
    return name
