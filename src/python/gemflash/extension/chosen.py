"""A drive's extensions together, and how the model is told of them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..settings import config, schema
from ..support.errors import InputError
from .kinds import KINDS
from .python_policy import Adapter, Setting, declared

if TYPE_CHECKING:
    from .folder import Extension, Named

    Given = Named | Iterable[Named] | None


class Extensions(tuple["Extension", ...]):
    """Those that were given, each once, with no name taken twice."""

    @classmethod
    def of(cls, given: "Given") -> "Extensions":
        if not given and given != "":
            return cls()
        # Its libraries would add a fifth to a plain run's memory.
        from .folder import Extension, load

        one = isinstance(given, str | os.PathLike | Extension)
        named: Any = [given] if one else given
        loaded = cls({each.source: each for each in map(load, named)}.values())
        _refuse_twice("the name", ((e.name, e.source) for e in loaded))
        _refuse_twice(
            "the name",
            (
                (str(policy.registered_as), f"the extension {each.name}")
                for each in loaded
                for policy in each.victim_policies
            ),
        )
        _check_keys(loaded.settings)
        return loaded

    @property
    def settings(self) -> list[schema.Setting]:
        return [setting for each in self for setting in each.settings]

    @property
    def inputs(self) -> list[str]:
        return [file for each in self for file in each.inputs]

    @property
    def sources(self) -> list[str]:
        return [each.source for each in self]

    def described(self) -> list[dict[str, str]]:
        return [each.described() for each in self]

    def texts(self) -> dict[str, str]:
        """What joins the settings, as core/registrations.hh describes."""
        texts = {}
        for each in self:
            if each.library:
                texts[f"extension:{each.name}"] = each.library
            for policy in each.victim_policies:
                texts[f"python:ftl.gc:{policy.registered_as}"] = each.name
        return texts

    def check(self, settings: Mapping[str, str]) -> None:
        """The values of their settings in Python. The model checks others."""
        for policy in (p for each in self for p in each.victim_policies):
            for setting in declared(policy, Setting).values():
                setting.read(settings[setting.key])

    def victim_policy(self, settings: Mapping[str, str]) -> Adapter | None:
        """A new one, if ftl.gc names one that is in Python."""
        name = settings["ftl.gc"]
        for each in self:
            for policy in each.victim_policies:
                if policy.registered_as == name:
                    title = f"ftl.gc={name} (of the extension {each.name})"
                    return Adapter(policy, title, settings)
        return None


def brought_by(extension: "Extension") -> list[tuple[str, str]]:
    """The kind and name of all that it registers. Not for use inside gem5."""
    from ..support.native import core

    ours = core.policies()
    brought = [
        (kind, name)
        for kind, names in core.policies(
            Extensions([extension]).texts()
        ).items()
        for name in names
        if name not in ours[kind]
    ]
    brought += [
        ("victim", str(policy.registered_as))
        for policy in extension.victim_policies
    ]
    if not brought:
        raise InputError(
            f"extension: {extension.source} registers nothing; it needs a "
            'line like Registry<VictimPolicy>::add<Mine>("mine"), or a class '
            'like Mine(VictimPolicy, name="mine")'
        )
    return brought


def unused(
    extensions: Extensions, settings: Mapping[str, str]
) -> Iterator[str]:
    """Warnings of those that no setting asks for."""
    for each in extensions:
        choices = [
            (key, name)
            for kind, name in brought_by(each)
            for key in KINDS[kind].keys
        ]
        if not any(settings.get(key) == name for key, name in choices):
            yield (
                f"the extension {each.name} changes nothing, as no setting "
                f"names it; add --set {'='.join(choices[0])}"
            )


def as_shipped(drive: Mapping[str, Any]) -> dict[str, Any]:
    """A stored drive's settings, with defaults in place of any extension's.

    Its sizes then follow without running the user's code.
    """
    from ..support.native import core

    ours = schema.drive_settings()
    settings = {k: value for k, value in config.flatten(drive) if k in ours}
    for kind, names in core.policies().items():
        for key in settings.keys() & KINDS[kind].keys:
            if settings[key] not in names:
                settings[key] = ours[key].default
    return settings


def _refuse_twice(what: str, owned: Iterable[tuple[str, str]]) -> None:
    owners: dict[str, str] = {}
    for name, owner in owned:
        if name in owners:
            raise InputError(
                f"extension: {what} '{name}' is taken twice, by "
                f"{owners[name]} and by {owner}; rename one"
            )
        owners[name] = owner


def _check_keys(theirs: list[schema.Setting]) -> None:
    for setting in theirs:
        if not re.fullmatch(r"\w+(\.\w+){1,7}", str(setting.key), re.ASCII):
            raise InputError(
                f"extension: {setting.file}: '{setting.key}' cannot be a "
                "setting's key; write it like mine.weight"
            )
    owned = [(key, "gemflash") for key in schema.all_keys()]
    owned += [(setting.key, str(setting.file)) for setting in theirs]
    # A drive file cannot have a value and a section of one name.
    sections = {
        key[: dot.start()]: owner
        for key, owner in owned
        for dot in re.finditer(r"\.", key)
    }
    _refuse_twice("the setting", [*sections.items(), *owned])
