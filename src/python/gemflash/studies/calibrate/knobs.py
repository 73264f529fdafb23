"""The settings that a fit may turn, and how far."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...settings.config import Settings
from ...settings.schema import drive_settings
from ...support.amounts import read_amount, units_of
from ...support.errors import InputError
from ...support.native import core
from ...support.opening import shown
from .point import Point

# The default bounds of a fit: the range of real parts, with a margin.
PHYSICAL_BOUNDS = {
    "nand.t_read": "2us..300us",
    "nand.t_read_4k": "2us..300us",
    "nand.t_read_4k_share": "0.4..1",
    "nand.t_prog": "50us..15ms",
    "nand.t_suspend": "5us..300us",
    "nand.t_pulse": "5us..800us",
    "nand.t_verify": "10us..2ms",
    "nand.t_erase": "500us..30ms",
    "channel.rate": "33MT/s..4800MT/s",
    "host.efficiency": "0.7..1",
    "host.prp_fetch": "100ns..10us",
    "host.latency": "100ns..10us",
    "firmware.read_latency": "200ns..200us",
    "firmware.write_latency": "200ns..200us",
    "firmware.command_cycles": "100..50000",
    "firmware.lookup_cycles": "10..5000",
    "firmware.flash_cycles": "50..20000",
    "firmware.write_interval": "200ns..50us",
    "buffer.staging_mb_per_s": "200..30000",
    "buffer.read_staging": "64KiB..16MiB",
}
# Any other setting stays within this factor of where it starts.
_LEEWAY = 4
# A count whose bounds are closer than this has no useful slope, so each of its
# values is tried.
_FEW = 16
# The kinds of setting that have a scale to search, and the notation of each.
_NOTATIONS = {
    **{kind: kind for kind in ("real", "size", "rate", "frequency", "age")},
    **dict.fromkeys(("duration", "durations", "autoDuration"), "duration"),
    **dict.fromkeys(("count", "bigCount"), "count"),
}

Wanted = Mapping[str, object] | Iterable[str]


def amount(key: str, text: str) -> float:
    """A setting's value as a number in the model's unit, such as ps."""
    value = read_amount(_NOTATIONS[drive_settings()[key].kind], text)
    if value is None or value < 0:
        raise InputError(
            f"fit: {key}: cannot read '{shown(text)}'; write it like "
            + PHYSICAL_BOUNDS.get(key, drive_settings()[key].range)
        )
    return value


def _text(key: str, value: float) -> str:
    kind = drive_settings()[key].kind
    if kind in ("count", "bigCount"):
        return str(round(value))
    if kind == "real":
        return f"{value:.4g}"
    if kind == "size":
        kib = round(value / 1024)
        return f"{kib}KiB" if kib >= 16 else f"{round(value)}B"
    units = units_of(_NOTATIONS[kind])
    fitting = [unit for unit, scale in units.items() if scale <= value]
    unit = fitting[-1] if fitting else next(iter(units))
    number = round(value) if unit == "ps" else value / units[unit]
    return f"{number:.4g}{unit}"


class Dial(NamedTuple):
    """A setting that varies smoothly, on a log scale from 0 to 1."""

    key: str
    low: float
    high: float
    # A list setting has a value for each page type. Those that start equal
    # move together: `starts` has the distinct values, and `pattern` says which
    # one each page type takes.
    starts: list[float]
    pattern: list[int]

    def position(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return min(1, max(0, share))

    def text(self, positions: Sequence[float]) -> str:
        return ",".join(
            _text(self.key, self.low * (self.high / self.low) ** positions[i])
            for i in self.pattern
        )

    def bounds(self) -> str:
        return f"{_text(self.key, self.low)}..{_text(self.key, self.high)}"


class Knobs(NamedTuple):
    dials: list[Dial]
    # The values to try of each setting that has only a few.
    switches: dict[str, list[str]]


def usual_choice(
    settings: Settings,
    points: Sequence[Point],
    given: Collection[str],
    *,
    shaped: bool,
) -> Wanted:
    """The settings to fit if the user names none, less those `given`.

    They decide a drive's least latency and its highest rates. `shaped` says
    that the user has chosen a geometry.
    """
    reads = any(point.does("read") for point in points)
    writes = any(point.does("write") for point in points)
    sizes = {job.get("bs") for point in points for job in point.jobs}
    cores = amount("firmware.cores", settings["firmware.cores"]) > 0
    wanted = {
        "nand.t_read": reads,
        "nand.t_prog": writes,
        "channel.rate": True,
        "host.efficiency": settings["host.link"] != "ideal",
        "host.prp_fetch": settings["host.link"].startswith("pcie")
        and len(sizes) > 1,
        "firmware.read_latency": reads,
        "firmware.write_latency": writes,
        "firmware.command_cycles": cores,
        "firmware.lookup_cycles": cores,
    }
    choice: dict[str, object] = {
        key: None for key in wanted if wanted[key] and key not in given
    }
    depths = {point.depth for point in points if point.does("read")}
    if not shaped and len(depths) > 2:
        choice["geometry.ways"] = [1, 2, 4]
    return choice


def knobs_for(wanted: Wanted, settings: Settings) -> Knobs:
    if isinstance(wanted, str):
        wanted = [wanted]
    if not isinstance(wanted, Mapping):
        wanted = dict.fromkeys(wanted)
    knobs = Knobs([], {})
    for key, limits in wanted.items():
        # This refuses an unknown key, and names the nearest.
        Settings(settings.added).put(key, "", "fit")
        if isinstance(limits, str) and ".." not in limits:
            limits = [part.strip() for part in limits.split(",")]
        if isinstance(limits, list | tuple | range):
            if len(limits) < 2:
                raise InputError(
                    f"fit: {key}: give bounds as LOW..HIGH, or several values "
                    "to try"
                )
            knobs.switches[key] = [
                _as_given(key, one, settings) for one in limits
            ]
        elif key not in drive_settings():
            raise InputError(
                f"fit: {key}: an extension's setting is not searched; list "
                f"values to try, as {key}=A,B"
            )
        else:
            _add(knobs, key, limits, settings[key])
    if not knobs.dials and not knobs.switches:
        raise InputError("fit: it names no setting")
    return knobs


def _as_given(key: str, value: object, base: Settings) -> str:
    settings = Settings(base.added)
    settings.put(key, value, "fit")
    return settings[key]


def _add(knobs: Knobs, key: str, limits: object, start: str) -> None:
    setting = drive_settings()[key]
    if key == "ftl.mapping" and limits is None:
        # The measured jobs write anywhere, which zones would refuse.
        knobs.switches[key] = [m for m in core.mappings() if m != "zoned"]
        return
    if setting.kind in ("flag", "choice") and limits is None:
        knobs.switches[key] = (setting.range or "false|true").split("|")
        return
    if setting.kind not in _NOTATIONS:
        raise InputError(
            f"fit: {key}: it has no scale to search; list values to try, as "
            f"{key}=A,B"
        )
    values = [
        0 if part == "auto" else amount(key, part) for part in start.split(",")
    ]
    low, high = _bounds(key, limits or PHYSICAL_BOUNDS.get(key), values)
    if setting.kind == "count" and high - low < _FEW:
        whole = range(math.ceil(low), math.floor(high) + 1)
        if len(whole) < 2:
            raise InputError(
                f"fit: {key}: its bounds hold no two whole numbers; widen them"
            )
        knobs.switches[key] = list(map(str, whole))
        return
    low = low or high / 1000
    distinct = list(dict.fromkeys(values))
    starts = [value or math.sqrt(low * high) for value in distinct]
    pattern = list(map(distinct.index, values))
    knobs.dials.append(Dial(key, low, high, starts, pattern))


def _bounds(
    key: str, limits: object, values: Sequence[float]
) -> tuple[float, float]:
    declared = drive_settings()[key].range
    least, most = (amount(key, end) for end in declared.split(".."))
    if limits is None:
        if not min(values):
            raise InputError(
                f"fit: {key}: it starts at 0 or auto, which suggests no "
                f"bounds; give them, as {key}=LOW..HIGH"
            )
        return (
            max(least, min(values) / _LEEWAY),
            min(most, max(values) * _LEEWAY),
        )
    first, _, last = str(limits).partition("..")
    low, high = amount(key, first), amount(key, last)
    if not least <= low < high <= most:
        raise InputError(
            f"fit: {key}: cannot search {shown(str(limits))}; give a low and "
            f"then a high bound, within {declared}"
        )
    return low, high


def bound_doubts(knobs: Knobs, changes: Mapping[str, str]) -> Iterator[str]:
    for dial in knobs.dials:
        if dial.key not in changes:
            yield f"{dial.key} was left as it is: the points ask for no change"
        elif any(
            not 0.005
            < dial.position(amount(dial.key, text) or dial.low)
            < 0.995
            for text in changes[dial.key].split(",")
        ):
            yield (
                f"{dial.key} ended at a bound of {dial.bounds()}; another "
                "setting may be wrong, such as the link or the geometry"
            )
