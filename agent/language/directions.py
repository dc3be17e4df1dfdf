"""Left, right, up, down and behind, where they are directions. "You are right", "she left" and "give up" are not."""

from agent.language.cues import DIRECTIONS
from agent.language.intents import POINT, Intent
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, STOP, Words
from agent.messages.gestures import Vector

STRENGTH = 0.97  # a listener needs these more than any other gesture
ALONG_STRENGTH = 0.6  # of "down the corridor"
GAZE_STRENGTH = 0.6
BEYOND_STRENGTH = 0.8  # of "behind the church"
PAST_THE_LISTENER: Vector = (-0.36, 0.2, 0.91)  # over the shoulder of someone who faces the speaker
CORNER = 0.8, 0.6  # "top left" is this far sideways and up

_SIDES = ("left", "right")
_WORDS = frozenset((*_SIDES, "up", "down"))
_BEHIND = frozenset(("behind",))
_HEIGHTS = {"top": 1, "upper": 1, "bottom": -1, "lower": -1}
_OWNERS = frozenset(("the", "your", "my", "our", "its", "it's", "their", "his", "her", "you're"))
_LINKS = PAUSES | {"and", "then", "or"}
_PAIRING = frozenset((COMMA, "and", "or", "then", "to"))  # between the two of "left, then right"
_REMAINS = frozenset(("what", "that", "which", "nothing", "anything", "little", "much", "half", "none"))  # is left of
_BEFORE_COMMAND = _LINKS | {"now", "you", "please", "to", "just", "should", "will", "you'll", "we", "must", "can"}


class Directions:
    def __init__(self, classes: Classes, nouns: frozenset[str]) -> None:
        self._is = classes
        self._objects = nouns | classes["way"]

    def gives_route(self, words: Words) -> bool:
        """Whether the clause tells someone where to go, which settles doubtful cases in it and after it."""
        bare = words.bare
        if bare[MARGIN - 1 : MARGIN + 2] in ([STOP, "left", "at"], [STOP, "left", "onto"]):  # "Left at the lights."
            return not self._is["way"].isdisjoint(bare[MARGIN + 2 : 2 * MARGIN])
        for i in words.find(self._is["route_verb"]):
            if bare[i - 1] in _BEFORE_COMMAND:
                return not self._is["way"].isdisjoint(bare) or (bare[i] == "turn" and bare[i + 1] in _SIDES)
        return False

    def is_political(self, words: Words) -> bool:
        return not self._is["politics"].isdisjoint(words.present)

    def intents(self, words: Words, in_route: bool, political: bool) -> list[Intent]:
        """In a `political` text, left and right are opinions unless it gives a route."""
        bare, intents = words.bare, []
        last_side: int | None = None
        for i in words.find(_WORDS):
            if i in words.taken or not self._is["negation"].isdisjoint(bare[i - 2 : i]):
                continue
            word = bare[i]
            if word not in _SIDES:
                way = self._slope(bare, i)
            elif (in_route or not political) and (_is_paired(bare, last_side, i) or self._is_side(bare, i, in_route)):
                way, last_side = word, i
            else:
                way = None
            if way:
                direction: Vector = DIRECTIONS[way]
                if way in _SIDES and bare[i - 1] in _HEIGHTS:
                    direction = direction[0] * CORNER[0], _HEIGHTS[bare[i - 1]] * CORNER[1], 0.0
                strength, token = ALONG_STRENGTH if way == "ahead" else STRENGTH, words.token_of[i]
                reason = f'Here "{word}" is a direction.'
                verb = bare[i - 1] in self._is["verb"] and i > MARGIN
                first = words.token_of[i - 1] if verb else token
                intents += [
                    Intent("deictic", POINT, token, strength=strength, direction=direction, reason=reason, first=first),
                    Intent("head", "gaze", token, strength=GAZE_STRENGTH, direction=direction, first=first),
                ]
        return intents

    def behind(self, words: Words, listener: bool) -> list[Intent]:
        """ "Behind you" follows the perspective, as "your left" does: the `listener`'s lies ahead of the speaker."""
        bare, intents = words.bare, []
        for i in words.find(_BEHIND):
            previous, following, token = bare[i - 1], bare[i + 1], words.token_of[i]
            if i in words.taken or previous in self._is["not_a_place"] or previous in self._is["negation"]:
                continue
            if following == "you" and listener:
                direction, reason = PAST_THE_LISTENER, "The place is behind the listener."
            elif following in ("me", "us", "you") or following in _LINKS:
                direction, reason = DIRECTIONS["behind"], 'Here "behind" is a direction.'
            else:
                if self._names_object(bare, i + 1):
                    reason = "The place is behind something else."
                    intents.append(Intent("deictic", "beyond", token, strength=BEYOND_STRENGTH, reason=reason))
                continue
            intents.append(Intent("deictic", POINT, token, strength=STRENGTH, direction=direction, reason=reason))
        return intents

    def _names_object(self, bare: list[str], start: int) -> bool:
        """As "the old church" and "it" do, but not "the project"."""
        for word in bare[start : start + MARGIN - 1]:
            if word in self._objects or word in ("it", "them"):
                return True
            if word in self._is["function"] and word not in self._is["within_noun_phrase"]:
                break
        return False

    def _is_side(self, bare: list[str], i: int, in_route: bool) -> bool:
        is_, following = self._is, bare[i + 1]
        lead = i - 1  # the word that governs it, before any such as "sharp", "a little" or "90 degrees"
        while lead > i - MARGIN + 2 and (bare[lead] in is_["side_degree"] or bare[lead].isdigit()):
            lead -= 2 if bare[lead] in ("little", "bit") and bare[lead - 1] == "a" else 1
        governor, earlier = bare[lead], bare[lead - 1]
        counted = earlier in is_["number"] or earlier.isdigit() or earlier in ("no", "few", "more", "many", "any")
        stands_alone = following in is_["function"] or following in is_["moving"] or following in is_["turning"]
        if following in is_["not_a_side"]:
            return False
        if governor in is_["turning"]:  # but not "two turns left", "your turn right now" or "turn right around"
            about = following in ("back", "away") or (following in ("around", "round") and bare[i + 2] in _LINKS)
            owned = earlier in _OWNERS and earlier != "the" and not in_route
            return not (counted or owned or (about and bare[i] == "right"))
        if governor in _OWNERS or (governor == "you" and earlier in ("on", "to")):
            return self._follows_owner(bare, i, lead, stands_alone, in_route)
        if governor in ("a", "an", "another") or (governor in is_["number"] and in_route):
            taken = earlier in is_["taking"] or (in_route and (earlier in _LINKS or earlier in ("by", "after")))
            return following in ("turn", "turns", "hand") or (taken and (stands_alone or in_route))
        if bare[i] == "right" and following in is_["right_as_exactly"]:
            return False
        if governor in is_["moving"]:
            return not counted and self._follows_motion(bare, i, earlier, in_route)
        if following in ("turn", "side") or bare[i + 1 : i + 3] == ["hand", "side"]:
            return True
        if following == "of":
            lies = governor in is_["copula"] and earlier not in _REMAINS and bare[i + 2] == "the"
            return lies or in_route or bare[i - 1] in ("just", "directly", "immediately", "slightly")
        if following in ("to", "or") and bare[i + 2] in _SIDES:
            return True
        if governor in _LINKS and bare[i + 1 : i + 3] == [COMMA, "then"] and bare[i + 3] in (*_SIDES, "straight"):
            return True
        if bare[i - 1 : i + 2] == [STOP, "left", STOP]:
            return True
        if governor in ("to", "on", "toward", "towards") or governor in is_["taking"]:
            return (stands_alone or following in is_["route_verb"]) and (in_route or earlier in is_["turning"])
        if governor in _LINKS or governor in ("straight", "around") or governor in is_["way"]:
            graded = lead < i - 1 and bare[i - 1] not in ("just", "directly", "immediately")
            ends = following in PAUSES and governor not in PAUSES
            return in_route and (graded or ends or following in is_["after_side"])
        return False

    def _follows_motion(self, bare: list[str], i: int, earlier: str, in_route: bool) -> bool:
        """As in "go right at the fork", but not "things go right" or "go right to sleep"."""
        if bare[i] == "left":
            return earlier not in self._is["determiner"] or in_route
        following = bare[i + 1]
        if following == "at" and bare[i - 1].startswith(("look", "point")):
            return False
        if following in self._is["preposition"] and following not in ("at", "toward", "towards", "onto", "until"):
            return in_route and bare[i + 1 : i + 3] not in (["up", "to"], ["in", "front"])
        commands = earlier in _BEFORE_COMMAND and not (
            earlier in ("to", "will", "can") and bare[i - 1] in ("go", "look")
        )
        return in_route or commands

    def _follows_owner(self, bare: list[str], i: int, owner: int, stands_alone: bool, in_route: bool) -> bool:
        """As in "on your right", but not "the right answer" or "the right to vote"."""
        is_, following, earlier = self._is, bare[i + 1], bare[owner - 1]
        if following in is_["sided"]:
            return True
        placed = earlier in is_["toward"] or earlier in is_["taking"]
        graded = owner < i - 1 and bare[i - 1] != "very"
        if stands_alone and following not in ("one", "ones", "most"):
            entitles = following == "to" and bare[i] == "right" and earlier != "to" and not in_route and not graded
            political = bare[i - 1] in ("far", "extreme") and not placed
            return (placed or graded or (in_route and bare[i] == "left")) and not (entitles or political)
        if bare[i] == "left" or (placed and bare[owner] != "the"):
            return True
        if following in is_["way"] or following in ("one", "ones", "most"):
            return in_route or graded
        continues = following in is_["stative"] or following in is_["route_verb"] or following.endswith(("ly", "ed"))
        return placed and (continues or (in_route and (following in is_["verb"] or following.endswith("ing"))))

    def _slope(self, bare: list[str], i: int) -> str | None:
        """Up the stairs is up, but down the corridor is ahead."""
        is_, word, previous, following = self._is, bare[i], bare[i - 1], bare[i + 1]
        if previous in is_["phrasal"]:
            return None
        for ahead in bare[i + 1 : i + MARGIN]:
            if ahead in is_["slope"]:
                return word
            if ahead in is_["way"] and ahead not in is_["level"]:
                return "ahead"
            if ahead in is_["function"] and ahead not in is_["within_noun_phrase"]:
                break
        if previous in is_["slope"] or following in ("there", "above", "below", "high", "top"):
            return word
        if previous in is_["copula"] and following in ("on", "in", "at", "by") and bare[i + 2] == "the":
            return word
        goes = bare[i - 3 : i] == ["all", "the", "way"] or previous in ("straight", "halfway")
        if not (goes or previous in is_["rising"] or previous in is_["moving"] or bare[i - 2] in is_["turning"]):
            return None
        changes_level = not is_["level"].isdisjoint(bare[i + 1 : i + MARGIN])
        if previous in is_["rising"] or previous.startswith(("scroll", "point")):
            return word if following != "to" or changes_level else None
        # "Walk up to the door" and "walk down past the sofa" stay on one level, and "look up a word" goes nowhere.
        return (
            word if changes_level or following in _LINKS or following in ("at", "by", "in", "into", "again") else None
        )


def _is_paired(bare: list[str], side: int | None, i: int) -> bool:
    """Whether it answers the earlier `side`, as in "left, then right" and "right to accept or left to decline"."""
    if side is None or bare[i] == bare[side]:
        return False
    parallel = bare[i - 1] in _PAIRING and bare[i + 1] == bare[side + 1] and bare[i + 1] in ("to", "for", "at")
    return parallel or (i - side <= 3 and _PAIRING.issuperset(bare[side + 1 : i]))
