"""Evidence that a word is meant literally. Without it, a verb is not mimed and a noun is not drawn."""

from collections.abc import Container

from agent.language.lexicon import Noun
from agent.language.noun_phrases import NounPhrase
from agent.language.tables import Classes
from agent.language.words import MARGIN, PAUSES, Words

BUILDING_M = 8.0  # a capitalised noun this large is still a thing, as in "the Eiffel Tower"
PLAIN_SHAPES = ("box", "flat")  # a gesture for these looks the same whatever the thing is
ALONE = "alone"  # among a verb's objects, it says that an instruction such as "Stir gently" needs none
ANYTHING = "anything"  # and this, that an instruction such as "Chop the okra" may name any that is not abstract
OPENING_WORDS = 4  # a pronoun this early in an utterance stands for something outside it
_ABSTRACT_ENDINGS = ("ness", "ity", "ities", "ism", "ship", "ships", "tion", "tions", "sion", "ment", "ance", "ence")


class Senses:
    """For one utterance."""

    def __init__(self, classes: Classes) -> None:
        self._is = classes
        self._desk_topic = False
        self._physical: list[set[str]] = []  # the physical nouns of this clause and of the two before it

    def note(self, words: Words) -> None:
        """Call it for each clause. Once the text is about software or writing, a table or a branch is no object."""
        self._desk_topic = self._desk_topic or not self._is["desk_topic"].isdisjoint(words.present)
        bare, is_ = words.bare, self._is
        nouns = {
            bare[i]
            for i in words.find(is_["physical"])
            if bare[i - 1] not in is_["subject"] and (bare[i] not in is_["function"] or bare[i - 1] in ("a", "the"))
        }
        self._physical = [*self._physical[-2:], nouns]

    def acts_on(self, words: Words, start: int, end: int, objects: frozenset[str]) -> bool:
        """Whether the verb or preposition from `start` up to `end` is about one of the `objects`."""
        bare, is_ = words.bare, self._is
        if bare[start - 1] in is_["determiner"] and bare[start - 1] not in ("that", "this", "both"):
            return False
        after = end + (bare[end] in is_["particle"] or bare[end] in is_["manner"])
        if bare[after] in is_["object_pronoun"] and (
            bare[after + 1] in is_["function"] or bare[after] in ("it", "them")
        ):
            opens = len(self._physical) == 1 and start < MARGIN + OPENING_WORDS
            has_antecedent = self._has_antecedent(objects)
            idiomatic = bare[after + 1] in is_["particle"] and not has_antecedent
            return (has_antecedent or opens) and not idiomatic and not self._is_abstracted(bare, after + 1)
        takes_any = ANYTHING in objects and bare[start - 1] in is_["before_instruction"] and bare[after] == "the"
        if self._names_one_of(words, after, None if takes_any else objects):
            return True
        has_object = bare[end] not in is_["function"] or bare[end] in is_["determiner"] or bare[end] in is_["person"]
        if has_object and bare[end] not in is_["manner"]:
            return False
        return self._has_subject(bare, start, end, objects) or (ALONE in objects and self._instructs(bare, start, end))

    def _has_antecedent(self, objects: frozenset[str]) -> bool:
        return any(not objects.isdisjoint(nouns) for nouns in self._physical)

    def _names_one_of(self, words: Words, start: int, objects: Container[str] | None) -> bool:
        """Whether the noun phrase that starts here does, as "the hot soup" and "a slice of bread" name food."""
        bare, is_ = words.bare, self._is
        for i in range(start, len(bare) - MARGIN):
            word, following = bare[i], bare[i + 1]
            if word == "can" and bare[i - 1] in is_["determiner"]:
                return objects is None or word in objects
            if self._is_abstract(word) or (word in is_["function"] and word not in is_["before_noun"]):
                return False
            is_last = following in is_["after_noun"] or following.endswith(("ly", "ed", "ing")) or following.isdigit()
            if is_last and word not in is_["function"] and (objects is None or word in objects):
                on_screen = self._desk_topic and word in is_["desk_noun"] and word != "button"
                contents = following != "of" or not is_["physical"].isdisjoint(bare[i + 2 : i + MARGIN])
                return contents and not on_screen and not self._is_abstracted(bare, i + 1)
        return False

    def _has_subject(self, bare: list[str], start: int, end: int, objects: frozenset[str]) -> bool:
        """As in "the ball bounces" and "the lid is then lifted", but not "the price of milk fell"."""
        i = start - 1
        while i > start - MARGIN + 3 and (bare[i] in self._is["before_verb"] or bare[i].endswith("ly")):
            i -= 1
        is_subject = bare[i] in objects and "of" not in bare[i - 2 : i]
        is_subject = is_subject or (bare[i] in ("it", "they") and self._has_antecedent(objects))
        is_state = bare[start - 1] in self._is["copula"] and not bare[start].endswith("ing")
        return is_subject and not is_state and not self._is_abstracted(bare, end)

    def _instructs(self, bare: list[str], start: int, end: int) -> bool:
        """As "Stir for five minutes" and "keep pushing gently" do, but not "push for a refund"."""
        is_, following = self._is, bare[end]
        timed = following == "for" and not is_["duration"].isdisjoint(bare[end + 1 : end + MARGIN])
        return bare[start - 1] in is_["before_instruction"] and (timed or following in is_["after_instruction"])

    def _is_abstracted(self, bare: list[str], start: int) -> bool:
        """Whether the words from here make what came before a figure of speech, as "of debt" does."""
        if bare[start] not in ("of", "to", "between", "for", "into", "on", "at", "with"):
            return False
        for word in bare[start + 1 : start + MARGIN - 1]:
            if word in PAUSES or word in self._is["conjunction"] or word in self._is["physical"]:
                break
            if self._is_abstract(word) and word not in self._is["circumstance"]:
                return True
        return False

    def _is_abstract(self, word: str) -> bool:
        return word in self._is["abstract"] or (word.endswith(_ABSTRACT_ENDINGS) and word not in self._is["place"])

    def is_literal(self, words: Words, phrase: NounPhrase, noun: Noun, named_before: bool) -> bool:
        """Whether the noun may mean the object. It takes `is_worth_showing` too to draw it."""
        if self._is_figurative(words, phrase, noun):
            return False
        if self._desk_topic and noun.name in self._is["desk_noun"]:
            return self._has_look(words.bare, phrase)
        bare = words.bare
        evident = (
            self._has_look(bare, phrase) or self._is_handled(bare, phrase) or self._is_shown(bare, phrase, "showing")
        )
        return not noun.doubtful or named_before or evident

    def is_worth_showing(self, words: Words, phrase: NounPhrase, noun: Noun, in_route: bool) -> bool:
        """It is if the text presents it, or if its shape is telling and it is seen, handled or among other things."""
        bare = words.bare
        if noun.own or self._is_shown(bare, phrase, "presenting"):
            return True
        if noun.look.shape in PLAIN_SHAPES or noun.name in self._is["dull_noun"]:
            return False
        stands_for_other = (
            "of" in (bare[phrase.opener], bare[phrase.end + 1]) or bare[phrase.opener - 1] in self._is["copula"]
        )
        in_company = len(self._physical[-1]) > 1 and not stands_for_other
        seen = self._has_look(bare, phrase) or in_company or (in_route and max(noun.look.extents) >= 1)
        return seen or self._is_handled(bare, phrase)

    def _is_figurative(self, words: Words, phrase: NounPhrase, noun: Noun) -> bool:
        """As are "Mr. Bell", "the chair said", "a language barrier", "life is a ladder" and "a mountain of debt"."""
        bare, is_, end, opener = words.bare, self._is, phrase.end, phrase.opener
        large = max(noun.look.extents) >= BUILDING_M
        if words.capitalised(end) and not (large and bare[opener] == "the"):
            return True
        if bare[end + 1] in is_["speaking"] or not is_["abstract"].isdisjoint(bare[opener + 1 : phrase.start]):
            return True
        if bare[opener - 1] in is_["copula"] and (
            bare[opener - 2] in is_["abstract"] or bare[opener - 2] in is_["person"]
        ):
            return True
        if self._is_abstracted(bare, end + 1):
            return True
        substance = bare[end + 2]
        vague = not (substance in is_["determiner"] or substance in is_["tangible"] or substance in is_["physical"])
        return bare[end + 1] == "of" and large and vague and not words.capitalised(end + 2)

    def _has_look(self, bare: list[str], phrase: NounPhrase) -> bool:
        return phrase.shaped or not self._is["tangible"].isdisjoint(bare[phrase.opener : phrase.start])

    def _is_handled(self, bare: list[str], phrase: NounPhrase) -> bool:
        return bare[phrase.opener] in self._is["handling"] or bare[phrase.opener - 1] in self._is["handling"]

    def _is_shown(self, bare: list[str], phrase: NounPhrase, by: str) -> bool:
        """Whether a word of the class `by` introduces it, as in "there is a key", but not "there is a key to this"."""
        opener = phrase.opener
        introduced = not self._is[by].isdisjoint(
            bare[opener - 2 : opener + (bare[opener] not in self._is["determiner"])]
        )
        return introduced and bare[phrase.end + 1] not in ("of", "to", "for", "that", "between", "where", "when")
