"""`gesture-agent run`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import EmotionRate, Model, Voice, VoiceModel
from agent.config import FRAMES, PUBLISH, REQUESTS, load_settings


def command(
    source: Annotated[
        list[str] | None, typer.Option(metavar="URL", help=f"Frames in; repeatable. Default: {FRAMES}.")
    ] = None,
    publish: Annotated[
        list[str] | None, typer.Option(metavar="ENDPOINT", help=f"Everything out; repeatable. Default: {PUBLISH}.")
    ] = None,
    requests: Annotated[
        str | None, typer.Option(metavar="ENDPOINT", help=f"Gesture requests. Default: {REQUESTS}.")
    ] = None,
    mqtt: Annotated[
        str | None, typer.Option(metavar="URL", help="Mirror outputs to a broker, and take requests.")
    ] = None,
    emotion_rate: EmotionRate = None,
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="Narrate a scene; `town` is built in.")] = None,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="The gesturing style. Default: average.")] = None,
    stances: Annotated[bool | None, typer.Option("--stances/--no-stances", help="Answer the sensed emotion.")] = None,
    gestures: Annotated[bool | None, typer.Option("--gestures/--no-gestures", help="Gesture at all.")] = None,
    align: Annotated[bool | None, typer.Option("--align/--no-align", help="Follow the user's size and tempo.")] = None,
    subjects: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Serve only these: 'lab-*', or a shard such as 1/2.")
    ] = None,
    dashboard: Annotated[int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Serve the page.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Record all input, for `replay`.")] = None,
    people: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep what people teach, between runs.")] = None,
    greet: Annotated[bool | None, typer.Option("--greet/--no-greet", help="Greet visitors, as the demo does.")] = None,
    voice: Voice = None,
    voice_model: VoiceModel = None,
    model: Model = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="These options, in a file.")] = None,
) -> None:
    """The live process: frames and requests in, emotion and gestures out."""
    options = dict(locals())
    settings = load_settings(options.pop("config"), **options)

    from agent.loop import exit_on_signal, run_until_stopped

    exit_on_signal()

    async def main() -> None:
        from agent.live.start import started

        async with started(settings) as agent:
            await agent.run()

    run_until_stopped(main())
