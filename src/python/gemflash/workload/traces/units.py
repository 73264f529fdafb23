"""Works out from a sample's values the units that nothing states."""

import re
from statistics import median

from ...support.errors import InputError
from .layout import Layout
from .sample import Sample

# Times that are dates, from about 2001 to 2063, show their unit by their size.
_DATES = {
    "s": (1e9, 3e9),
    "ms": (1e12, 3e12),
    "us": (1e15, 3e15),
    "100ns": (1.2e17, 1.5e17),
    "ns": (1e18, 3e18),
}
_ASK_TIME = (
    "cannot tell the unit of its times; give --time-unit s, ms, us or ns"
)


def date_unit(times: list[float]) -> str:
    middle = median(times or [0])
    units = (
        unit for unit, (low, high) in _DATES.items() if low < middle < high
    )
    return next(units, "")


def has_fractions(texts: list[str]) -> bool:
    return any(re.search(r"[.,]|e-", text.lower()) for text in texts)


def _aligned(values: list[float]) -> float:
    """The share of the positive values that are multiples of 512."""
    positive = [value for value in values if value > 0]
    return (
        sum(v % 512 == 0 for v in positive) / len(positive) if positive else 1
    )


def _ask_address(what: str) -> InputError:
    return InputError(
        f"cannot tell whether its {what} count bytes or sectors; give "
        "--address-unit bytes or --address-unit sectors"
    )


def settle_five_columns(layout: Layout, sample: Sample) -> None:
    """Works out the units of a five-column trace, which name its format."""
    times, offsets, sizes = (
        layout.lead + layout.positions[role]
        for role in ("time", "offset", "size")
    )
    if not layout.address_unit:
        lengths = sample.values(sizes)
        largest = max(lengths, default=0)
        if _aligned(lengths) < 0.5 or not largest:
            layout.address_unit = "sectors"
        # As sectors, 2048 would be an everyday request of 1 MiB.
        elif largest > (
            2048 if _aligned(sample.values(offsets)) > 0.5 else 8192
        ):
            layout.address_unit = "bytes"
        else:
            raise _ask_address("addresses and sizes")
    layout.size_unit = layout.size_unit or layout.address_unit
    if not layout.time_unit:
        if has_fractions(sample.texts(times)):
            layout.time_unit = "ms"
        elif layout.address_unit == "sectors":
            layout.time_unit = "ns"
        else:
            layout.time_doubt = _ASK_TIME
    name = f"ascii-{layout.time_unit}-{layout.address_unit}"
    layout.format = name if layout.time_unit else "delimited"


def _settle_addresses(
    layout: Layout, sample: Sample, offsets: int, sizes: int
) -> None:
    lengths = [length for length in sample.values(sizes) if length > 0]
    like_bytes = _aligned(lengths) >= 0.5
    if layout.address_unit:
        layout.size_unit = layout.size_unit or (
            "bytes" if like_bytes else layout.address_unit
        )
        return
    if layout.size_unit not in ("", "bytes"):
        layout.address_unit = layout.size_unit
        return
    sure = bool(layout.size_unit) or like_bytes
    if not (sure and _aligned(sample.values(offsets)) >= 0.5):
        # An "offset" is nearly always in bytes, unlike an "address".
        named = "offset" in "".join(sample.header[offsets:][:1]).lower()
        if not (named and (sure or median(lengths) >= 256)):
            raise _ask_address("addresses")
        layout.warnings.append(
            "few of its requests are whole sectors, if its offsets are in "
            "bytes as assumed; --address-unit settles it"
        )
    layout.address_unit = layout.size_unit = "bytes"


def settle_delimited(layout: Layout, sample: Sample) -> None:
    at = {role: layout.lead + n for role, n in layout.positions.items()}
    _settle_addresses(layout, sample, at["offset"], at["size"])
    if "time" in at and not layout.time_unit:
        layout.time_unit = date_unit(sample.values(at["time"]))
        if not layout.time_unit and has_fractions(sample.texts(at["time"])):
            layout.time_unit = "s"
            layout.warnings.append(
                "nothing gives the unit of its times, so they are taken as "
                "seconds; --time-unit settles it"
            )
        elif not layout.time_unit:
            layout.time_doubt = _ASK_TIME
