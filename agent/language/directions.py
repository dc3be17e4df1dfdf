"""Left, right, up and down, where they are directions. "You are right", "she left" and "give up" are not."""

from agent.language.cues import DIRECTIONS
from agent.language.intents import POINT, Intent
from agent.language.tables import Classes
from agent.language.words import MARGIN, PAUSES, Words
from agent.messages.gestures import Vector

STRENGTH = 0.97  # a listener needs these more than any other gesture
ALONG_STRENGTH = 0.6
GAZE_STRENGTH = 0.6

_WORDS = frozenset(("left", "right", "up", "down"))
_OWNERS = frozenset(("the", "your", "my", "our", "its", "their", "his", "her", "you're", "you"))
_BEFORE_COMMAND = PAUSES | {"and", "then", "now", "you", "please", "to", "just", "should", "will", "you'll", "we", "or"}


class Directions:
    def __init__(self, classes: Classes) -> None:
        self._is = classes

    def gives_route(self, words: Words) -> bool:
        """Whether the clause tells someone where to go, which settles doubtful cases in it and after it."""
        bare = words.bare
        commands = any(bare[i - 1] in _BEFORE_COMMAND for i in words.find(self._is["route_verb"]))
        return commands and not self._is["way"].isdisjoint(bare)

    def intents(self, words: Words, in_route: bool) -> list[Intent]:
        bare, intents = words.bare, []
        for i in words.find(_WORDS):
            if i in words.taken or not self._is["negation"].isdisjoint(bare[i - 2 : i]):
                continue
            word = bare[i]
            if word in ("left", "right"):
                way = word if self._is_side(bare, i, in_route) else None
            else:
                way = self._slope(bare, i)
            if way:
                direction: Vector = DIRECTIONS[way]
                strength, token = ALONG_STRENGTH if way == "ahead" else STRENGTH, words.token_of[i]
                reason = f'Here "{word}" is a direction.'
                intents.append(Intent("deictic", POINT, token, strength=strength, direction=direction, reason=reason))
                intents.append(Intent("head", "gaze", token, strength=GAZE_STRENGTH, direction=direction))
                words.taken.add(i)
        return intents

    def _is_side(self, bare: list[str], i: int, in_route: bool) -> bool:
        is_, following = self._is, bare[i + 1]
        if following in is_["not_a_side"] or (bare[i] == "right" and following in is_["right_as_exactly"]):
            return False
        lead = i - 1  # the word that governs it, before any such as "sharp" or "90 degrees"
        while lead > i - MARGIN + 2 and (bare[lead] in is_["side_degree"] or bare[lead].isdigit()):
            lead -= 1
        governor, earlier = bare[lead], bare[lead - 1]
        stands_alone = following in is_["function"] or following in is_["moving"] or following in is_["turning"]
        counted = earlier in is_["number"] or earlier.isdigit() or earlier in ("no", "few", "more", "many", "any")
        if governor in is_["turning"]:
            return not counted  # "two turns left"
        if governor in is_["moving"]:
            return not counted and self._follows_motion(bare, i, earlier, in_route)
        if governor in _OWNERS and (governor != "you" or earlier in ("on", "to")):
            return self._follows_owner(bare, i, lead, stands_alone, in_route)
        if governor in ("a", "an", "another", "one", "two"):
            taken = earlier in is_["taking"] or (in_route and earlier in ("then", "and", "by", *PAUSES))
            return following in ("turn", "turns", "hand") or (taken and stands_alone)
        if following in ("turn", "side") or bare[i + 1 : i + 3] == ["hand", "side"]:
            return True
        if following == "of":
            return bare[i - 1] in ("just", "directly", "immediately", "slightly") or in_route
        if following == "to" and bare[i + 2] in ("left", "right"):
            return True
        if governor in is_["toward"]:
            return stands_alone and (in_route or earlier in ("left", "right") or earlier in is_["turning"])
        if governor in ("then", "and", "or", "straight", "around") or governor in PAUSES or governor in is_["way"]:
            ends = following in PAUSES and governor not in PAUSES
            return (in_route or earlier in ("left", "right")) and (ends or following in is_["after_side"])
        return False

    def _follows_motion(self, bare: list[str], i: int, earlier: str, in_route: bool) -> bool:
        """ "Go right at the fork", but not "things go right" or "go right to sleep"."""
        if bare[i] == "left":
            return earlier not in self._is["determiner"] or in_route
        following = bare[i + 1]
        if following in self._is["preposition"] and following not in ("at", "toward", "towards", "onto", "until"):
            return in_route and bare[i + 1 : i + 3] not in (["up", "to"], ["in", "front"])
        return in_route or (earlier in _BEFORE_COMMAND and (earlier != "to" or bare[i - 1] not in ("go", "look")))

    def _follows_owner(self, bare: list[str], i: int, owner: int, stands_alone: bool, in_route: bool) -> bool:
        """ "On your right", but not "the right answer" or "the right to vote"."""
        is_, following, earlier = self._is, bare[i + 1], bare[owner - 1]
        if following in is_["sided"]:
            return True
        placed = earlier in is_["toward"] or earlier in is_["taking"]
        if stands_alone and following not in ("one", "ones"):
            entitles = following == "to" and bare[i] == "right" and earlier != "to" and not in_route
            graded = owner < i - 1 and bare[i - 1] != "very" and (in_route or bare[i - 1] != "far")
            return (placed or graded or (in_route and bare[i] == "left")) and not entitles
        if bare[i] == "left" or (placed and bare[owner] != "the"):
            return True
        if following in is_["way"] or following in ("one", "ones", "most"):
            return in_route or owner < i - 1
        return placed and (following in is_["verb"] or following.endswith(("ing", "ly")))

    def _slope(self, bare: list[str], i: int) -> str | None:
        """Up the stairs is up, but down the corridor is ahead."""
        is_, word, previous, following = self._is, bare[i], bare[i - 1], bare[i + 1]
        if previous in is_["phrasal"]:
            return None
        for ahead in bare[i + 1 : i + MARGIN]:
            if ahead in is_["slope"]:
                return word
            if ahead in is_["way"] and following in is_["determiner"]:
                return "ahead"
            if ahead in is_["function"] and ahead not in is_["within_noun_phrase"]:
                break
        if previous in is_["slope"] or following in ("there", "here", "above", "below", "high", "top"):
            return word
        if bare[i - 3 : i] == ["all", "the", "way"] or previous in ("back", "straight", "halfway", "way"):
            previous = "go"
        if previous in is_["rising"] or previous in is_["moving"]:
            if following == "to":  # "walk up to the door" stays on one level
                return word if not is_["level"].isdisjoint(bare[i + 2 : i + MARGIN]) else None
            looks_for = previous.startswith("look") and following not in PAUSES and following not in ("at", "and")
            return None if looks_for else word
        return None
