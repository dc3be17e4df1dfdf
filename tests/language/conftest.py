import pytest

from agent.planner.planner import Planner


@pytest.fixture(scope="session")
def language():
    """With the shipped tables and the planner's gestures."""
    return Planner().language


@pytest.fixture(scope="session")
def read(language):
    """A text's intents for the hands, or for the head, each with its word."""

    def intents(text, head=False, language=language, **options):
        return [
            (clause.tokens[intent.word].text if clause.tokens else None, intent)
            for clause in language.reader(**options).feed(text, False)
            for intent in clause.intents
            if intent.kind != "face" and (intent.kind == "head") == head
        ]

    return intents
