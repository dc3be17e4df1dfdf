"""Adding speakers to a model folder without losing those that it has."""

from collections.abc import Iterable
from pathlib import Path

from agent.errors import UserError
from agent.planner.gnetic.learned import (
    MAX_SPEAKERS,
    MAX_STATES,
    MAX_VARIABLES,
    PART,
    SpeakersManifest,
    load_learned,
    save_learned,
)
from agent.planner.gnetic.network import Style
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import States, spellings
from agent.tables import column_name
from agent.training.gestures.corpus.reading import vocabulary

TABLES = {"shape": "shapes.csv", "handshape": "depictions.csv"}  # where a lab adds values of these variables


class ModelFolder:
    """Holds the speakers of a folder, which need not exist yet. Names that differ only in case are one speaker."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise UserError(f"{path} is a file: give --out a folder")
        self.path = path
        self.planner_states = vocabulary(path if any((path / name).exists() for name in TABLES.values()) else None)
        self._load()

    def _load(self) -> None:
        saved = (self.path / PART / "manifest.json").exists()
        self._manifest, self._styles = load_learned(self.path) if saved else (SpeakersManifest(source=""), {})

    @property
    def speakers(self) -> list[str]:
        return list(self._styles)

    def known_states(self) -> States:
        """Returns the planner's values and the speakers' own, so that a later corpus spells them the same way."""
        states = dict(self.planner_states)
        for name, values in _all_states(self._styles.values()).items():
            spelled = spellings(states.get(name, ()))
            states[name] = (*states.get(name, ()), *(value for value in values if column_name(value) not in spelled))
        return states

    def holding(self, names: Iterable[str]) -> list[str]:
        """Returns those of its speakers that have one of these names."""
        folded = {name.casefold() for name in names}
        return [name for name in self._styles if name.casefold() in folded]

    def check_replaceable(self, names: Iterable[str], force: bool) -> None:
        if (held := self.holding(names)) and not force:
            raise UserError(
                f"{self.path} already has the speaker{'s' * (len(held) > 1)} {listed(held)}: "
                "choose another name or folder, or add --force to replace what it has"
            )

    def add(self, styles: dict[str, Style], about: SpeakersManifest, force: bool) -> None:
        """Saves the styles beside those that the folder has. `about` describes only the new ones."""
        self._load()  # another command may have added speakers while this one was learning
        self.check_replaceable(styles, force)
        replaced = self.holding(styles)
        kept = {name: style for name, style in self._styles.items() if name not in replaced}
        together = kept | styles
        states = _all_states(together.values())
        if len(together) > MAX_SPEAKERS or len(states) > MAX_VARIABLES or max(map(len, states.values())) > MAX_STATES:
            raise UserError(
                f"{self.path} would be over the limit of {MAX_SPEAKERS} speakers, {MAX_VARIABLES} variables or "
                f"{MAX_STATES} values of a variable: use another folder"
            )
        earlier = self._manifest if kept else SpeakersManifest(source="")
        manifest = SpeakersManifest(
            source=f"{earlier.source.replace(about.source, '').strip()} {about.source}".strip(),
            settings=about.settings or earlier.settings,
            unused=list(dict.fromkeys([*earlier.unused, *about.unused])),
            links={name: links for name, links in earlier.links.items() if name in kept} | about.links,
        )
        save_learned(self.path, manifest, together)
        self._manifest, self._styles = manifest, together


def _all_states(styles: Iterable[Style]) -> dict[str, dict[str, None]]:
    states: dict[str, dict[str, None]] = {}
    for style in styles:
        for name, values in style.states.items():
            states.setdefault(name, {}).update(dict.fromkeys(values))
    return states
