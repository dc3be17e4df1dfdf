"""Reads plain English, whole or as it is streamed, into clauses with their intents."""

import re
from bisect import bisect
from collections.abc import Container, Mapping
from operator import attrgetter
from pathlib import Path

from agent.language.clauses import ClauseText, Cutter
from agent.language.cues import STILL, Cue, Cues
from agent.language.directions import Directions
from agent.language.intents import NOT_HANDS, Clause, Intent, IntentKind
from agent.language.lexicon import Lexicon
from agent.language.markup import MarkupFilter
from agent.language.mood import Mood
from agent.language.names import Names
from agent.language.negation import Scope, load_effects
from agent.language.phrases import Phrases
from agent.language.senses import Senses
from agent.language.spoken import Speller
from agent.language.stage import StageDirections
from agent.language.structure import Structure
from agent.language.tables import load_classes, load_numbers
from agent.language.things import Things
from agent.language.words import MARGIN, PAUSES, STOP, STOP_S, Pronouncer, Words, without_markdown
from agent.messages.gestures import Referent
from agent.motion.vectors import mirrored

LENGTHS = 12  # the table of prominence has rows `<1>` to `<12>` for words that it lacks, by their length
MIN_JUDGED_WORDS = 3  # a shorter clause with no function word is taken to be in the language of the one before
MIN_FOREIGN_WORDS = 2  # one may be a name, a variable or a key, as "Los", "y" and "Del" are
OTHER_SCRIPTS = "\u0400"  # where Unicode goes on from Latin and Greek letters
UNSPACED_SCRIPTS = "\u0e00"  # and from where a negation may be part of a written word, as in Thai and Japanese
ROUTE_CLAUSES = 3  # for how long a direction to go somewhere makes the text a route


class Language:
    """The tables, loaded once. `gestures` has the kind of each named gesture that the planner can make."""

    def __init__(self, model: Path | None, gestures: Mapping[str, IntentKind]) -> None:
        self.lexicon = Lexicon(model)
        prominence = load_numbers(model, "prominence.csv", "prominence")
        by_length = [prominence.pop(f"<{length}>") for length in range(1, LENGTHS + 1)]
        common = frozenset(prominence).difference(self.lexicon.nouns)  # everyday words that name no thing
        self.classes = load_classes(model, {**self.lexicon.classes(), "common": common})
        self.cues = Cues(gestures, self.lexicon.drawing)
        strengths = load_numbers(model, "strengths.csv", "strength")
        self.phrases = Phrases(model, self.classes, self.cues, strengths)
        self.directions = Directions(model, self.classes, self.cues)
        self.negation = load_effects(model, self.classes)
        self.structure = Structure(self.classes, self.cues, strengths)
        self.stage = StageDirections(model, self.classes, self.cues)
        self.speller = Speller(model, self.classes)
        self.adjectives = self.classes["adjective"].union(self.lexicon.modifiers, ["shaped"])
        self.vocabulary = self.lexicon.noun_ends.union(prominence, self.classes["verb"], self.adjectives)
        self.pronouncer = Pronouncer(prominence, by_length, self.classes["abbreviation"])

    def reader(
        self, landmarks: Mapping[str, Referent] = {}, mentioned: Container[str] = (), listener: bool = False
    ) -> "Reader":
        """A reader of one utterance. `mentioned` has the names of the referents that the conversation has had.

        With `listener`, left and right are those of a listener who faces the speaker.
        """
        return Reader(self, Names(landmarks), mentioned, listener)


class Reader:
    """Filters the text, cuts it into clauses, and finds what is said and what is worth showing in each."""

    def __init__(self, language: Language, landmarks: Names, mentioned: Container[str], listener: bool) -> None:
        self._language = language
        self._landmarks = landmarks
        self._listener = listener
        self._senses = Senses(language.classes)
        self._things = Things(language.lexicon, language.classes, self._senses, landmarks, mentioned)
        self._scope = Scope(language.negation, language.classes)
        self._mood = Mood(language.classes)
        self._markup = MarkupFilter(self._find_tag, language.stage)
        self._cutter = Cutter(language.classes["abbreviation"], language.adjectives)
        self._before = [STOP] * MARGIN  # the bare words that came last
        self._tags: list[Cue] = []  # those that wait for a word
        self._route_left = 0  # clauses
        self._political = False
        self._foreign = False
        self._foreign_words: set[str] = set()  # those so far that are known not to be English

    def feed(self, text: str, more: bool) -> list[Clause]:
        """The clauses that `text` makes whole, which white space after them shows. Without `more`, all the rest."""
        clauses = [self._read(piece) for piece in self._cutter.feed(self._markup.feed(text, more), more)]
        if self._tags and not more:
            clauses.append(Clause("", [], [_forced(cue, 0) for cue in self._tags if cue.name != STILL]))
            self._tags = []
        return clauses

    def _find_tag(self, text: str) -> Cue | None:
        cue = self._language.cues.find(text, self._landmarks)
        names_side = "left" in text.lower() or "right" in text.lower()
        if cue and cue.direction and self._listener and names_side:
            return Cue(cue.kind, cue.name, mirrored(cue.direction))
        return cue

    def _read(self, piece: ClauseText) -> Clause:
        clause = Clause(piece.text, [], [], self._before[-1] == STOP)
        if piece.words:
            shown = [without_markdown(word) for word in piece.words]
            spoken = self._language.speller.spell(shown)
            words = self._language.pronouncer.read(piece.words, shown, spoken, piece.ends, self._before)
            clause.tokens = words.tokens
        if clause.tokens:
            self._close(words, clause, piece.ends_line)
            if self._is_english(words):
                self._understand(words, clause, piece.ends_line)
            else:
                self._read_other_language(words, clause)
        if piece.tags or self._tags:
            self._apply_tags(piece, clause)
        if clause.tokens:
            self._mood.temper(clause)
        clause.intents.sort(key=attrgetter("word"))
        return clause

    def _close(self, words: Words, clause: Clause, ends_line: bool) -> None:
        """Settles whether the clause ends its sentence, and keeps its last words for the next one."""
        last = words.tokens[-1]
        clause.closes_sentence = last.pause_s == STOP_S or ends_line
        self._before = words.bare[-2 * MARGIN : -MARGIN]
        if clause.closes_sentence:
            last.pause_s = STOP_S
            self._before = [STOP] * MARGIN
        if clause.text.endswith("\n") and last.spoken[-1].isalnum():  # a heading, or an item of a list
            last.spoken += STOP

    def _is_english(self, words: Words) -> bool:
        """Another language gets none of the shipped gestures, since its words may look like ours."""
        classes, present = self._language.classes, words.present
        english = len(classes["english"] & present)
        foreign = {word for word in present if word >= OTHER_SCRIPTS or word in classes["foreign"]}
        self._foreign_words |= foreign
        if english or foreign:
            self._foreign = len(foreign) > english
        elif len(words.tokens) >= MIN_JUDGED_WORDS:
            self._foreign = 2 * len(self._language.vocabulary & present) < len(present - PAUSES)
        return not self._foreign

    def _understand(self, words: Words, clause: Clause, ends_line: bool) -> None:
        language = self._language
        self._route_left = ROUTE_CLAUSES if language.directions.gives_route(words) else max(self._route_left - 1, 0)
        in_route = self._route_left > 0
        self._political = self._political or not language.classes["politics"].isdisjoint(words.present)
        setting = ["route"] * in_route + ["political"] * self._political
        self._senses.note(words)
        intents = language.phrases.intents(words, self._senses, english=True)
        intents = self._in_perspective(intents + language.directions.intents(words, setting, self._listener))
        self._things.add(words, intents, in_route)
        is_heading = ends_line and not words.is_item and not clause.tokens[-1].text.endswith((".", "!", "?"))
        denied = self._scope.denied(words, clause.closes_sentence, is_heading)
        clause.intents = [intent for intent in intents if intent.phrase.start not in denied]
        clause.intents += language.structure.intents(words, clause)

    def _read_other_language(self, words: Words, clause: Clause) -> None:
        """Only a model folder's own rows and the scene apply, and none of them where the clause has a negation."""
        language = self._language
        if len(self._foreign_words) >= MIN_FOREIGN_WORDS:  # a voice of that language says its own numbers and signs
            for token in clause.tokens:
                token.spoken = re.sub(r"[\[\]*_]", "", token.text) or token.spoken
        self._senses.note(words)
        intents = self._in_perspective(language.phrases.intents(words, self._senses, english=False))
        negations = language.classes["foreign_negation"]
        has_ending = any(len(word) > 1 and word >= UNSPACED_SCRIPTS and word in clause.text for word in negations)
        if words.taken.issuperset(words.find(negations)) and not has_ending:
            clause.intents = [*intents, *self._things.in_other_language(words)]

    def _in_perspective(self, intents: list[Intent]) -> list[Intent]:
        for intent in intents if self._listener else ():
            intent.direction = intent.direction and mirrored(intent.direction)
        return intents

    def _apply_tags(self, piece: ClauseText, clause: Clause) -> None:
        """Tags with no word after them in this clause wait for the next."""
        ends = [token.end for token in clause.tokens]
        tags = [(0, cue) for cue in self._tags] + [(bisect(ends, offset), cue) for offset, cue in piece.tags]
        self._tags = [cue for word, cue in tags if word >= len(clause.tokens)]
        tags = [(word, cue) for word, cue in tags if word < len(clause.tokens)]
        for word, cue in tags:
            clause.tokens[word].still |= cue.name == STILL
            clause.intents = [intent for intent in clause.intents if not _replaces(cue, word, intent)]
        clause.intents += [_forced(cue, word) for word, cue in tags if cue.name != STILL]


def _replaces(tag: Cue, word: int, intent: Intent) -> bool:
    """A tag replaces what its own word would get, and a gesture of its own kind for the phrase that it is in."""
    if tag.name == STILL or tag.kind == intent.kind:
        return word in intent.phrase
    return word == intent.word and tag.kind not in NOT_HANDS and intent.kind not in NOT_HANDS


def _forced(cue: Cue, word: int) -> Intent:
    intent = cue.at(word, 1.0, "A tag or a stage direction in the text asks for it.")
    intent.forced = True
    return intent
