"""`gesture-agent say`."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import typer

from agent.cli.options import Json
from agent.config import REQUESTS
from agent.errors import UserError
from agent.files import printable
from agent.messages.utterances import Performance


def command(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Plain English, with any tags such as [wave].")],
    requests: Annotated[str, typer.Option(metavar="ENDPOINT", help="Where the agent takes requests.")] = REQUESTS,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="The gesturing style.")] = None,
    subject: Annotated[str | None, typer.Option(metavar="NAME", help="Whose emotion to answer.")] = None,
    stance: Annotated[str | None, typer.Option(metavar="NAME", help="This stance, whatever is sensed.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Plan it, but do not perform it.")] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Wait for what is being said, and do not interrupt.")] = False,
    json: Json = False,
) -> None:
    """Have a running agent perform a text, and print the words with their gestures."""
    from agent.streams.client import Client

    try:
        " ".join([*text, speaker or "", subject or "", stance or ""]).encode()
    except UnicodeEncodeError:
        raise UserError("the arguments are not UTF-8: set the terminal to UTF-8, or convert them with iconv") from None
    with Client(requests=requests) as client:
        try:
            performance = client.say(
                " ".join(text), speaker=speaker, subject=subject, stance=stance, preview=preview, queue=queue
            )
        except TimeoutError as error:
            raise UserError(str(error)) from None
    for line in [msgspec.json.encode(performance).decode()] if json else _score(performance):
        print(printable(line))


def _score(performance: Performance) -> Iterator[str]:
    """Gives a line for each word: when it starts, and what lands on it."""
    moves: dict[int | None, list[str]] = {}
    for gesture in performance.gestures:
        shape = gesture.referent.shape if gesture.referent else None
        details = [part for part in (gesture.name, gesture.technique, shape) if part and part != gesture.kind]
        moves.setdefault(gesture.word, []).append(gesture.kind + (f": {', '.join(details)}" if details else ""))
    for move in performance.head:
        moves.setdefault(move.word, []).append(f"head: {move.kind}")
    for index, word in enumerate(performance.words):
        yield f"{word.start:6.2f}  {word.word:<16} {'; '.join(moves.get(index, []))}".rstrip()
