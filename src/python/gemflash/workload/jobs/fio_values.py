"""Puts the values of a fio job file in the model's terms.

Each function raises a ValueError that says what is wrong with the value.
"""

import re

from ...support.amounts import read_fio_size

_AMOUNT = re.compile(
    r"0x([\da-f]{1,16})|(\d{1,19})(?:([kmgtp])(ib|i?b?))?b?", re.IGNORECASE
)
_MICROSECONDS = {
    **dict.fromkeys(("us", "usec"), 1),
    **dict.fromkeys(("ms", "msec"), 10**3),
    **{"s": 10**6, "m": 60 * 10**6, "h": 3600 * 10**6, "d": 86400 * 10**6},
}
_MOST_RANGE_SIZES = 4096
_USUAL_SKEWS = {"zipf": "zipf:1.1", "pareto": "pareto:0.2"}


def bytes_of(text: str) -> int | None:
    """None unless it is digits and perhaps a unit: 4k, but not 1.5g or 50%."""
    plain = re.fullmatch(r"\s*[0-9]+[a-zA-Z]*\s*", text)
    return read_fio_size(text) if plain else None


def amounts(text: str, kb_base: str) -> str:
    """Rewrites each amount of a list such as 4k/50:1MiB/50,8k."""

    def rewritten(word: re.Match[str]) -> str:
        if re.fullmatch(r"[0-9]{1,3}%|[0-9]{1,9}[zZ]", word[0]):
            return word[0]
        match = _AMOUNT.fullmatch(word[0])
        if not match:
            raise ValueError(
                f"cannot read '{word[0]}' as fio would; write a whole number, "
                "with any unit right after it, such as 1536m"
            )
        if match[1]:
            return str(int(match[1], 16))
        if not match[3]:
            return match[2]
        # Unless kb_base is 1000, fio takes k for 1024 and KiB for 1000.
        if (match[4].lower() == "ib") == (kb_base == "1000"):
            return f"{match[2]}{match[3].lower()}"
        power = "kmgtp".index(match[3].lower()) + 1
        return str(int(match[2]) * 1000**power)

    return re.sub(
        r"[^,:/-]+", rewritten, re.sub(r"\s*([,:/-])\s*", r"\1", text)
    )


def count(text: str, kb_base: str = "") -> int:
    number = bytes_of(amounts(text, kb_base))
    if number is None:
        raise ValueError(f"cannot read '{text}'; write one whole number")
    return number


def duration(text: str, plain_unit: str, *, strict: bool) -> str:
    """Unless `strict`, it takes what fio misreads: 1.5, 90 s and 2min."""
    text = text.lower()
    if not strict:
        text = re.sub(r"(?<![a-z])(s)ec$|(m)in$|\s", r"\1\2", text)
    time = re.fullmatch(r"([0-9]{1,15}(\.[0-9]+)?)([a-z]*)", text)
    unit = time and (time[3] or plain_unit)
    if not time or unit not in _MICROSECONDS or (strict and time[2]):
        raise ValueError(
            "cannot read it as fio would; write a whole number and us, ms, "
            "s, m, h or d, such as 1500ms"
        )
    return f"{round(float(time[1]) * _MICROSECONDS[unit])}us"


def split_of_range(text: str) -> str:
    """Turns one direction's bsrange into a bssplit.

    fio takes the multiples of the least size with equal chances. A greatest
    size that is no such multiple gets a smaller chance.
    """
    if not text:
        return ""
    ends = sorted(bytes_of(end) or 0 for end in re.split("[-:]", text))
    if len(ends) != 2 or not 0 < ends[1] <= ends[0] * _MOST_RANGE_SIZES:
        raise ValueError(
            "write a range such as 4k-64k, whose ends are at most "
            f"{_MOST_RANGE_SIZES} times apart"
        )
    least, most = ends
    sizes = [str(size) for size in range(least, most + 1, least)]
    if odd := most % least:
        sizes.append(f"{most}/{100 * odd / most:.6f}")
    return ":".join(sizes)


def rounded_split(text: str) -> str:
    """fio rounds one direction's bssplit down to multiples of its least size.

    It also takes a share of 0 for one left blank.
    """
    entries = [entry.partition("/") for entry in text.split(":") if entry]
    least = min((bytes_of(size) or 0 for size, _, _ in entries), default=0)
    rounded = []
    for size, slash, share in entries:
        whole = bytes_of(size) or 0
        kept = str(whole - whole % least) if least and whole % least else size
        rounded.append(kept + slash + share.rstrip("%").lstrip("0"))
    return ":".join(rounded)


def distribution(text: str) -> str:
    if not text.lower().startswith("zoned:"):
        return _USUAL_SKEWS.get(text.lower(), text)
    if "." in text:
        raise ValueError("fio drops a share's fraction; write whole numbers")
    return re.sub(r"/0+\b", "/", text)
