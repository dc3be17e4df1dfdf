"""`gesture-agent diagnose`."""

from agent.cli.documents import Documents, Refusals, print_pieces, read_documents
from agent.cli.options import Model
from agent.errors import MessageError


def command(file: Documents = None, model: Model = None) -> None:
    """Read gestures' forms, such as `gesture` messages, and print the likely features of each one's referent."""
    from agent.messages.spelling import convert
    from agent.messages.wire import Decoder, to_json
    from agent.planner.gnetic.diagnosis import Observation, diagnose
    from agent.planner.planner import Planner

    planner, decode, refusals = Planner(model), Decoder(dict[str, object]), Refusals()

    def answer(place: str, payload: bytes) -> object:
        try:
            return diagnose(planner, convert(decode(payload), Observation))
        except MessageError as error:
            return refusals.answer(place, payload, error)

    print_pieces((to_json(answer(*document)) + b"\n" for document in read_documents(file)), file)
    refusals.conclude()
