"""Evidence that a word is meant literally. Without it, a verb is not mimed and a noun is not drawn."""

from agent.language.lexicon import Noun
from agent.language.noun_phrases import NounPhrase
from agent.language.tables import Classes
from agent.language.words import MARGIN, PAUSES, Words

BUILDING_M = 8.0  # a capitalised noun this large is still a thing, as in "the Eiffel Tower"
LANDMARK_M = 1.0  # a thing this large is worth showing in a route
PLAIN_SHAPES = ("box", "flat")  # a gesture for these looks the same whatever the thing is
ALONE = "alone"  # among a verb's objects, it says that an instruction such as "Stir gently" needs none
ANYTHING = "anything"  # this, that an instruction such as "Chop the kohlrabi" may name any thing
ITSELF = "itself"  # and this, that the thing may be the subject, as in "the ball bounces"
OPENING_WORDS = 4  # a pronoun this early in an utterance stands for something outside it
_ABSTRACT_ENDINGS = ("ness", "ity", "ities", "ism", "ship", "ships", "tion", "tions", "sion", "ment", "ance", "ence")


class Senses:
    """Weighs the evidence within one utterance."""

    def __init__(self, classes: Classes) -> None:
        self._is = classes
        self._desk_topic = False
        self._physical: list[set[str]] = []  # the physical nouns of this clause and of the two before it

    def note(self, words: Words) -> None:
        """Call it for each clause. Once the text is about software or writing, a table or a branch is no object."""
        bare, is_ = words.bare, self._is
        self._desk_topic = self._desk_topic or not is_["desk_topic"].isdisjoint(words.present)
        nouns = {
            bare[i]
            for i in words.find(is_["physical"])
            if bare[i - 1] not in is_["subject"] and (bare[i] not in is_["function"] or bare[i - 1] in ("a", "the"))
        }
        self._physical = [*self._physical[-2:], nouns]

    def acts_on(self, bare: list[str], start: int, end: int, objects: frozenset[str]) -> bool:
        """Whether the verb or preposition from `start` up to `end` is about one of the `objects`."""
        is_ = self._is
        opens_compound = bare[start - 1] in PAUSES and bare[end] in objects and bare[end + 1] in is_["auxiliary"]
        if bare[start - 1] in is_["noun_marker"] or bare[end] == "of" or opens_compound:  # "Tap water is safe"
            return False
        if self._is_said_of_idea(bare, start):
            return False
        has_recipient = bare[end] in is_["recipient"] and bare[end + 1] in is_["determiner"]  # "throw me the ball"
        opener = end + (has_recipient or bare[end] in is_["particle"] or bare[end] in is_["manner"])
        if bare[opener] in ("it", "them") or (
            bare[opener] in is_["object_pronoun"] and bare[opener + 1] in is_["function"]
        ):
            return self._stands_for_one_of(bare, opener, objects)
        if self._has_object(bare, start, opener, objects):
            return True
        if bare[end] not in is_["after_intransitive"]:
            return False
        by_itself = ITSELF in objects and self._has_subject(bare, start, end, objects)
        return by_itself or (ALONE in objects and self._instructs(bare, start, end))

    def is_subject(self, bare: list[str], end: int) -> bool:
        """Whether the words before `end` are talked about, as in "Thumbs up is rude there"."""
        return bare[end] in self._is["verdict"] and bare[end + 1] not in self._is["subject"]

    def _is_said_of_idea(self, bare: list[str], start: int) -> bool:
        """As "around" is in "the deadline is just around the corner"."""
        copula = start - 1 - (bare[start - 1] in self._is["degree"] or bare[start - 1] == "right")
        is_place = bare[start] in self._is["preposition"]
        return is_place and bare[copula] in self._is["copula"] and self._is_abstract(bare[copula - 1])

    def _stands_for_one_of(self, bare: list[str], pronoun: int, objects: frozenset[str]) -> bool:
        """As "it" does in "The gate is stiff, so push it", and in an opening "Push it" but not in "Wrap it up"."""
        opens = len(self._physical) == 1 and pronoun <= MARGIN + OPENING_WORDS
        evident = self._has_antecedent(objects) or (opens and bare[pronoun + 1] not in self._is["idiom_particle"])
        return evident and not self._is_abstracted(bare, pronoun + 1)

    def _has_antecedent(self, objects: frozenset[str]) -> bool:
        return any(not objects.isdisjoint(nouns) for nouns in self._physical)

    def _has_object(self, bare: list[str], verb: int, opener: int, objects: frozenset[str]) -> bool:
        """Whether the noun phrase at `opener` names one, as "the hot soup" and "a slice of bread" name food.

        A noun that the lexicon lacks will do if it has a material, or is handled gently or firmly. In an instruction
        it will do if it is rare, since the lexicon has the common words for things.
        """
        is_ = self._is
        is_instruction = bare[verb - 1] in is_["before_instruction"] and bare[opener] == "the"
        instructed = is_instruction and ANYTHING in objects and not self._desk_topic
        for i in range(opener, len(bare) - MARGIN):
            word, following = bare[i], bare[i + 1]
            if word == "can" and bare[i - 1] in is_["determiner"]:
                return instructed or word in objects
            if self._is_abstract(word) or not self._continues_phrase(bare, opener, i):
                return False
            is_last = following in is_["after_noun"] or following.endswith(("ly", "ed", "ing")) or following.isdigit()
            if not is_last or word in is_["function"]:
                continue
            evident = not is_["bodily"].isdisjoint(bare[verb - 1 : i + 3]) and word not in is_["physical"]
            evident |= instructed and (word in is_["place"] or word not in is_["common"])
            if word in objects or (evident and word not in is_["adjective"]):
                on_screen = self._desk_topic and word in is_["desk_noun"] and word != "button"
                contents = following != "of" or not is_["physical"].isdisjoint(bare[i + 2 : i + MARGIN])
                return contents and not on_screen and not self._is_abstracted(bare, i + 1)
        return False

    def _continues_phrase(self, bare: list[str], opener: int, i: int) -> bool:
        is_, word = self._is, bare[i]
        if word in is_["determiner"]:
            return i == opener or bare[i - 1] in is_["before_noun"]
        joins_adjectives = word == "and" and bare[i - 1] in is_["adjective"]
        return word not in is_["function"] or word in is_["before_noun"] or joins_adjectives

    def _has_subject(self, bare: list[str], start: int, end: int, objects: frozenset[str]) -> bool:
        """As in "the ball bounces" and "the lid is then lifted", but not "the price of milk fell"."""
        i = start - 1
        if bare[i].endswith("ly") and bare[i] not in objects:
            i -= 1
        while i > start - MARGIN + 3 and bare[i] in self._is["before_verb"]:
            i -= 1
        by_name = bare[i] in objects and "of" not in bare[i - 2 : i]
        by_pronoun = bare[i] in ("it", "they") and self._has_antecedent(objects)
        is_state = bare[start - 1] in self._is["copula"] and not bare[start].endswith("ing")
        return (by_name or by_pronoun) and not is_state and not self._is_abstracted(bare, end)

    def _instructs(self, bare: list[str], start: int, end: int) -> bool:
        """As "Stir for five minutes" and "keep pushing gently" do, but not "push hard for a refund"."""
        is_ = self._is
        if bare[start - 1] not in is_["before_instruction"]:
            return False
        if "for" in bare[end : end + 2]:
            return not is_["duration"].isdisjoint(bare[end + 1 : end + MARGIN])
        return bare[end] in is_["after_instruction"]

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
        bare = words.bare
        if self._is_figurative(words, phrase, noun):
            return False
        if self._has_look(bare, phrase):
            return True
        if self._desk_topic and noun.name in self._is["desk_noun"]:
            return False
        evident = self._is_handled(bare, phrase) or self._is_introduced(bare, phrase, "showing")
        return not noun.doubtful or named_before or evident

    def is_worth_showing(self, bare: list[str], phrase: NounPhrase, noun: Noun, in_route: bool) -> bool:
        """It is if the text presents it, or if its shape is telling and it is described, handled or on a route."""
        if noun.own or self._is_introduced(bare, phrase, "presenting"):
            return True
        if noun.look.shape in PLAIN_SHAPES or noun.name in self._is["dull_noun"]:
            return False
        is_landmark = in_route and max(noun.look.extents) >= LANDMARK_M
        return is_landmark or self._has_look(bare, phrase) or self._is_handled(bare, phrase)

    def _is_figurative(self, words: Words, phrase: NounPhrase, noun: Noun) -> bool:
        bare, is_, end, opener = words.bare, self._is, phrase.end, phrase.opener
        large = max(noun.look.extents) >= BUILDING_M
        relates = bare[end + 1] == "between" or (large and bare[end + 1] == "of")
        is_vague = bare[end + 2] not in is_["substance"] and not words.capitalised(end + 2)
        return (
            (words.capitalised(end) and not (large and bare[opener] == "the"))  # "Mr. Bell"
            or bare[end + 1] in is_["speaking"]  # "the chair said"
            or not is_["abstract"].isdisjoint(bare[opener + 1 : phrase.start])  # "a language barrier"
            or (bare[opener - 1] in is_["copula"] and bare[opener - 2] in is_["no_object"])  # "life is a ladder"
            or self._is_abstracted(bare, end + 1)  # "a bridge to success"
            or (relates and is_vague)  # "a mountain of complaints", "a wall between genius and madness"
        )

    def _has_look(self, bare: list[str], phrase: NounPhrase) -> bool:
        return phrase.shaped or not self._is["tangible"].isdisjoint(bare[phrase.opener : phrase.start])

    def _is_handled(self, bare: list[str], phrase: NounPhrase) -> bool:
        return bare[phrase.opener] in self._is["handling"] or bare[phrase.opener - 1] in self._is["handling"]

    def _is_introduced(self, bare: list[str], phrase: NounPhrase, by: str) -> bool:
        """Whether a word of the class `by` introduces it, as in "there is a key", but not "there is a key to this"."""
        opener = phrase.opener
        before = bare[opener - 2 : opener + (bare[opener] not in self._is["determiner"])]
        is_qualified = bare[phrase.end + 1] in ("of", "to", "for", "that", "between", "where", "when", "every")
        return not self._is[by].isdisjoint(before) and not is_qualified
