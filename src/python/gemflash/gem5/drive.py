"""Makes a drive's SimObjects from its settings, and reads its results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import m5.objects
from m5.objects import FlashChannel, FlashController, FlashDie, NvmeSsd
from m5.util import warn

from ..extension.chosen import Extensions
from ..firmware import chosen
from ..results.result import Result
from ..settings import shrinking
from ..settings.config import Settings, resolve
from ..support.compiling import model_headers
from ..support.errors import InputError


def _controller(
    firmware: Any = None, gdb: int | None = None, **start: Any
) -> Any:
    loaded = chosen(firmware, profile=start.get("profile", False), gdb=gdb)
    if loaded is None:
        return FlashController(**start)
    controller = FlashController(
        firmware=loaded.elf,
        gdb=-1 if gdb is None else gdb,
        **{"verify": True, **start},
    )
    controller._firmware = loaded
    return controller


def resolved(
    drive: str | Path | None,
    settings: Mapping[str, Any] | None,
    start: Mapping[str, Any],
) -> Settings:
    """Every setting, with those of the extensions that `start` names."""
    added = Extensions.of(start.get("extensions")).settings
    return resolve(drive, settings or {}, added)


def extension_options(code: Extensions, texts: Mapping[str, str]) -> list[str]:
    # Only a gem5 that was built with EXTRAS has this module.
    built = getattr(m5.objects, "FlashImportPath", None)
    if code and built and getattr(built, "HEADERS", "") != model_headers():
        raise InputError(
            "extension: this gem5 was built with another version of gemflash; "
            "rebuild it"
        )
    options = {
        **code.texts(),
        # For a report on the output folder.
        **{f"hash:{each.name}": each.hash for each in code},
        **{setting.key: texts[setting.key] for setting in code.settings},
    }
    return [f"{key}={text}" for key, text in options.items()]


def wire(
    texts: Any, *, shrink: float = 1, extensions: Any = None, **start: Any
) -> Any:
    """A controller, with channels and dies as its children."""
    real = start.get("firmware") is not None
    groups = shrinking.shrink(texts, shrink, firmware=real)
    for warning in shrinking.doubts(groups):
        warn(warning)
    controller = _controller(**start).configure(texts)
    code = controller._extensions = Extensions.of(extensions)
    code.check(texts)
    controller._victim_policy = code.victim_policy(texts)
    known = {setting.key for setting in code.settings} | {
        key
        for part in (FlashDie(), FlashChannel(), controller, NvmeSsd())
        for key in (*part.setting_texts(), *part.policy_keys())
    }
    if unknown := sorted(texts.keys() - known):
        raise InputError(
            f"{unknown[0]}: this gem5 was built with another version of "
            "gemflash; rebuild it"
        )
    controller.channel = [
        FlashChannel().configure(texts)
        for _ in range(int(controller.channels))
    ]
    for part in (controller, *controller.channel) if code else ():
        part.extension_options = extension_options(code, texts)
    for channel in controller.channel:
        controller.channel_ports = channel.controller_port
        channel.die = [
            FlashDie().configure(texts)
            for _ in range(int(channel.ways) * int(channel.dies))
        ]
        for die in channel.die:
            channel.die_ports = die.channel_port
    return controller


def make_drive(
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    shrink: float = 1,
    **start: Any,
) -> Any:
    """A FlashController over `channel[c].die[d]`, with its host_port free.

    `drive` is a preset or a TOML file, and `settings` change it by key.
    `shrink` is as for `gemflash.Drive`.
    `start` takes the controller's seed, precondition, verify and image, and
    `extensions`, `firmware`, `profile` and `gdb` as `gemflash.Drive` does.
    """
    return wire(resolved(drive, settings, start), shrink=shrink, **start)


def result_of(controller: Any) -> Result:
    """What the drive has done since gem5's statistics were last reset.

    The settings shown are those of its first channel and die.
    """
    channel = controller.channel_ports[0].peer.simobj
    parts = [controller, channel, channel.die_ports[0].peer.simobj]
    host = controller.host_port.peer
    if over_nvme := bool(host and isinstance(host.simobj, NvmeSsd)):
        parts.append(host.simobj)
    code = getattr(controller, "_extensions", Extensions())
    texts = Settings(code.settings)
    for part in parts:
        texts.update(part.setting_texts())
    for option in controller.extension_options if code else ():
        key, _, text = str(option).partition("=")
        if key in texts:
            texts[key] = text
    firmware = getattr(controller, "_firmware", None)
    described = [firmware.described()] if firmware else []
    return Result.from_readings(
        dict(controller.readings()),
        texts,
        seed=int(controller.seed),
        precondition=str(controller.precondition),
        image=str(controller.image) or None,
        extra={"extensions": described + code.described()},
        over_nvme=over_nvme,
    )
