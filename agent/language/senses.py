"""Whether a noun means the object, or is a name or a figure of speech."""

from agent.language.lexicon import Lexicon, Noun
from agent.language.noun_phrases import NounPhrase
from agent.language.tables import Classes
from agent.language.words import MARGIN, PAUSES, Words

BUILDING_M = 8.0  # a capitalised noun this large is still a thing, as in "the Eiffel Tower"
_ABSTRACT_ENDINGS = ("ness", "ity", "ities", "ism", "ship", "ships")


class Senses:
    """For one utterance."""

    def __init__(self, lexicon: Lexicon, classes: Classes) -> None:
        self._lexicon = lexicon
        self._is = classes
        self._desk_topic = False

    def note(self, words: Words) -> None:
        """Once the text is about software or writing, a table or a branch is no object."""
        self._desk_topic = self._desk_topic or not self._is["desk_topic"].isdisjoint(words.present)

    def is_literal(self, words: Words, phrase: NounPhrase, noun: Noun, named_before: bool) -> bool:
        if self._is_figurative(words, phrase, noun):
            return False
        if self._desk_topic and noun.name in self._is["desk_noun"]:
            return self._has_look(words.bare, phrase)
        return not noun.doubtful or named_before or self._is_object(words.bare, phrase)

    def _is_figurative(self, words: Words, phrase: NounPhrase, noun: Noun) -> bool:
        """As are "Mr. Bell", "the chair said", "a language barrier" and "a mountain of debt"."""
        bare, is_, end = words.bare, self._is, phrase.end
        large = max(noun.look.extents) >= BUILDING_M
        if words.capitalised(end) and not (large and bare[phrase.opener] == "the"):
            return True
        if bare[end + 1] in is_["speaking"] or not is_["abstract"].isdisjoint(bare[phrase.opener + 1 : phrase.start]):
            return True
        if bare[end + 1] not in ("of", "to", "between", "for", "into"):
            return False
        for word in bare[end + 2 : end + MARGIN]:
            if word in PAUSES or word in is_["conjunction"]:
                break
            if word in is_["abstract"] or word.endswith(_ABSTRACT_ENDINGS):
                return True
        substance = bare[end + 2]
        vague = not (substance in is_["determiner"] or substance in is_["tangible"] or substance in self._lexicon.nouns)
        return bare[end + 1] == "of" and large and vague and not words.capitalised(end + 2)

    def _has_look(self, bare: list[str], phrase: NounPhrase) -> bool:
        return phrase.shaped or not self._is["tangible"].isdisjoint(bare[phrase.opener : phrase.start])

    def _is_object(self, bare: list[str], phrase: NounPhrase) -> bool:
        """Whether the text shows that a noun with other senses means the object: "a brass key", "I lost my key"."""
        is_, opener = self._is, phrase.opener
        if self._has_look(bare, phrase):
            return True
        if bare[opener] in is_["handling"] or bare[opener - 1] in is_["handling"]:
            return True
        shown = (
            not is_["showing"].isdisjoint(bare[opener - 2 : opener])
            and opener + 1 + len(phrase.changes) == phrase.start
        )
        return shown and bare[phrase.end + 1] not in ("of", "to", "for", "that", "between", "where", "when")
