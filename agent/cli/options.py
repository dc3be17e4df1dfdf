"""Options that several commands share."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from agent.errors import UserError
from agent.files import check_replaceable, naming


def _writable(context: typer.Context, report: Path | None) -> Path | None:
    """Checks that the report can be written, before the long work and without touching an earlier one."""
    if report is None:
        return None
    if report.is_dir() or (report.exists() and report.suffix.lower() not in (".html", ".htm")):
        raise UserError(f"--report would replace {report}, which is not a web page: name a file that ends in .html")
    check_replaceable(report, bool(context.params.get("force")))
    with naming(report, "write"):
        report.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=report.parent).close()
    return report


Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model folder. What it lacks comes from the shipped one."),
]
Voice = Annotated[bool | None, typer.Option("--voice/--no-voice", help="Speak utterances. Needs the extra `voice`.")]
VoiceModel = Annotated[
    str | None,
    typer.Option("--voice-model", metavar="NAME|DIR", help="Speak with this Piper voice, from the hub or a folder."),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The model folder to write.")]
# Eager, so that it is known when --report is checked.
Force = Annotated[
    bool, typer.Option("--force", is_eager=True, help="Replace a model, a speaker or a file that exists.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31, help="The same seed gives the same result.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", callback=_writable, help="Also write a page with plots.")
]
EmotionRate = Annotated[
    float | None,
    typer.Option("--emotion-rate", metavar="HZ", help="`emotion` messages per second of source time. Default: 10."),
]
Labels = Annotated[Path, typer.Argument(metavar="LABELS.csv", help="Columns: file, subject, and label or ratings.")]
Classes = Annotated[
    int | None,
    typer.Option("--classes", min=2, max=32, help="How many classes k-means makes of the ratings. Default: 3."),
]
Scale = Annotated[
    tuple[float, float] | None,
    typer.Option("--scale", metavar="LOW HIGH", help="The ends of the ratings' scale, unless they show them."),
]
