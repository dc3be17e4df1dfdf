"""Finding names that a lab gave, such as those of a scene's landmarks, however they are punctuated."""

from collections.abc import Iterator, Mapping

from agent.language.words import MARGIN, PAUSES, Words, bare_words
from agent.messages.gestures import Referent

_SPELLINGS = {**dict.fromkeys((*PAUSES, "and"), ""), "saint": "st", "street": "st"}


def _letters(word: str) -> str:
    return _SPELLINGS.get(word, word.replace("'", ""))


class Names:
    """`town_hall`, "Town-Hall" and "townhall" are one name, and so are "B&B" and "B and B"."""

    def __init__(self, named: Mapping[str, Referent]) -> None:
        self._named = {key: value for name, value in named.items() if (key := self._key(name))}
        self._beginnings = {key[:length] for key in self._named for length in range(1, len(key) + 1)}

    def get(self, name: str) -> Referent | None:
        return self._named.get(self._key(name))

    def within(self, words: Words) -> Iterator[tuple[int, int, Referent]]:
        """The first and the last bare word of each name in the clause. Of two that overlap, the longer counts."""
        bare, done = words.bare, 0
        for start in range(1, len(bare) - MARGIN) if self._named else ():
            key, found = _letters(bare[start]), None
            for end in range(start, len(bare) - MARGIN) if key and start >= done else ():
                if end >= MARGIN and _letters(bare[end]) and (value := self._at(key, bare[end])):
                    found = start, end, value
                if key not in self._beginnings:
                    break
                key += _letters(bare[end + 1])
            if found:
                done = found[1] + 1
                yield found

    def _at(self, key: str, last_word: str) -> Referent | None:
        return self._named.get(key) or (self._named.get(key[:-1]) if last_word.endswith("'s") else None)

    @staticmethod
    def _key(name: str) -> str:
        words = bare_words(name)
        return "".join(map(_letters, words[1:] if words[:1] == ["the"] and words[1:] else words))
