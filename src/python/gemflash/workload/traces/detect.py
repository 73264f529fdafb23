"""Recognises a text trace from its first lines."""

import re

from ...support.errors import InputError
from ...support.native import core
from ...support.opening import shown
from . import clock
from .columns import (
    REQUIRED,
    Column,
    chooses_time,
    chosen_columns,
    named_columns,
    plain,
    unit_named,
)
from .formats import FORMATS, HEADED, LOG_VERSION, Flag
from .grammars import line_grammar
from .headed import headed_layout
from .layout import Layout
from .numerals import find_group_mark, find_scsi_codes
from .sample import Sample, numbered_lines
from .source import TraceSource
from .stages import blkparse_columns, find_stage
from .units import (
    check_units,
    date_unit,
    settle_delimited,
    settle_five_columns,
)

_SECTION = re.compile(rb"\s*\[[\w .-]+\]\s*")
_FIVE_COLUMNS = "ascii-ns-sectors"
_FLAGS = {0: Flag.ZERO_READS, 1: Flag.ONE_READS}


class BadLineError(InputError):
    """Its message starts with a line's number."""


def _rejected(number: int, line: bytes, problem: str) -> BadLineError:
    return BadLineError(f"{number}: {problem}\n    {shown(line)}")


def detect(head: bytes, trace: TraceSource, *, whole: bool) -> Layout:
    """`whole` says that `head` is the entire file."""
    lines = numbered_lines(head, whole=whole)
    if not lines:
        raise InputError("it is empty; give a trace that has requests in it")
    if len(lines) == 1 and len(lines[0][1]) > core.LONGEST_LINE:
        raise _rejected(
            *lines[0],
            f"the line is over the limit of {core.LONGEST_LINE:,} bytes; "
            "give a trace that has one request a line",
        )
    layout = None if trace.columns else line_grammar(head, lines, trace.format)
    if layout := layout or headed_layout(lines, trace):
        _overrule(layout, trace)
        rows = [line for line in lines if line[0] > layout.lines_before]
        if rows and layout.format in HEADED and layout.separator != " ":
            find_group_mark(layout, Sample(rows))
        return layout
    if head.count(0) > len(head) / 20:
        raise InputError(
            "it is binary, and of no known format; give blktrace's or "
            "vscsiStats' records, Parquet or text"
        )
    sample = Sample(lines)
    layout = _columns(sample, trace)
    layout.separator = sample.separator
    layout.lines_before = sample.first.number - 1
    layout.header = sample.header_line
    if titles := sample.titles:
        layout.warnings.append(
            f"passed over {len(titles)} title line(s) before the first "
            f"request, from line {titles[0].number}: {shown(titles[0].line)}"
        )
    find_stage(layout, sample, expected=bool(trace.action))
    find_scsi_codes(layout, sample)
    by_names = sample.header and not (
        trace.columns and chooses_time(trace.columns)
    )
    if layout.format == "delimited" and by_names:
        clock.choose_clock(layout, sample)
    find_group_mark(layout, sample)
    _settle_units(layout, sample, trace)
    if layout.format == "gemflash-log":
        _settle_log(layout, sample)
    op = layout.lead + layout.positions["op"]
    words = {text.lower() for text in sample.texts(op)}
    if not layout.flag and words and words <= {"0", "1", "true", "false"}:
        raise InputError(
            "cannot tell whether an op of 1 is a read or a write; give "
            "--read-flag 1 if it is a read, or else --read-flag 0"
        )
    return layout


def _settle_units(layout: Layout, sample: Sample, trace: TraceSource) -> None:
    unsized = not (layout.size_unit or trace.size_unit)
    _overrule(layout, trace)
    if layout.format == "delimited":
        covering = layout.size_unit if unsized else ""
        layout.size_unit = "" if unsized else layout.size_unit
        settle_delimited(layout, sample, covering)
        if "time" in layout.positions:
            clock.settle_table_clock(layout, sample)
        else:
            clock.mention_unused_clock(layout, sample)
    elif layout.format.startswith("ascii-"):
        settle_five_columns(layout, sample)
        if not layout.time_unit:
            clock.settle_five_column_clock(layout, sample)
        named = layout.time_unit and layout.size_unit == layout.address_unit
        name = f"ascii-{layout.time_unit}-{layout.address_unit}"
        layout.format = name if named else "delimited"
    check_units(layout, sample)


def _settle_log(layout: Layout, sample: Sample) -> None:
    """Version 2 ends with the handle, the job as a device, and the version."""
    last = len(sample.shape) - 1
    versions = sample.values(last)
    if max(versions, default=0) == 2:
        *_, handle, job = (at for at in range(last) if sample.shape[at] != "E")
        layout.positions["handle"] = handle - layout.lead
        layout.positions["device"] = job - layout.lead
    if max(versions, default=0) > LOG_VERSION:
        raise InputError(
            f"it is a request log of version {max(versions):g}, and this "
            f"gemflash reads version {LOG_VERSION}; upgrade gemflash"
        )


def _overrule(layout: Layout, trace: TraceSource) -> None:
    if unit := unit_named("time-unit", trace.time_unit):
        layout.time_unit = unit
    if unit := unit_named("address-unit", trace.address_unit):
        # A size whose unit is its own, as in SPC, keeps it.
        if layout.size_unit in ("", layout.address_unit):
            layout.size_unit = unit
        layout.address_unit = unit
    if unit := unit_named("size-unit", trace.size_unit):
        layout.size_unit = unit
    if trace.read_flag is not None:
        layout.flag = _FLAGS[trace.read_flag]


def _columns(sample: Sample, trace: TraceSource) -> Layout:
    if trace.columns:
        return _delimited(chosen_columns(trace.columns, sample.header), sample)
    named = named_columns(sample.header)
    complete = set(REQUIRED) <= named.keys()
    names = [plain(name) for name in sample.header]
    candidates = [] if trace.format == "delimited" else list(FORMATS)
    for name in [trace.format] if trace.format in FORMATS else candidates:
        own = FORMATS[name].header.split()
        if own and set(own) <= set(names):
            return _known(name, sample, [names.index(each) for each in own])
    if trace.format in FORMATS:
        placings = sample.placings(FORMATS[trace.format].shape)
        return _known(trace.format, sample, (placings or [[0]])[0])
    fits = [
        (name, places)
        for name in candidates
        for places in sample.placings(FORMATS[name].shape)
    ]
    # With an index in front, Alibaba's columns look like SYSTOR's.
    for name, places in sorted(fits, key=lambda fit: -fit[1][0]):
        if _values_suit(name, sample, places, complete=complete):
            layout = _known(name, sample, places)
            if name == _FIVE_COLUMNS:
                # The five-column formats differ only in their units, which
                # settle_five_columns works out.
                layout.time_unit = layout.address_unit = layout.size_unit = ""
            if not complete or _agrees(layout, named):
                return _with_stated_units(layout, named)
    if complete:
        return _delimited(named, sample)
    if custom := blkparse_columns(sample):
        return _delimited(custom, sample)
    raise _unknown(sample, named)


def _known(name: str, sample: Sample, places: list[int]) -> Layout:
    form = FORMATS[name]
    lead = min(places)
    places = places[: len(form.roles.split())]
    missing = len(form.roles.split()) - len(places)
    places = places + [places[-1] + 1 + step for step in range(missing)]
    positions = {
        role: place - lead
        for role, place in zip(form.roles.split(), places, strict=True)
        if role != "-"
    }
    width = max(places) + 1
    # Some copies of MSR's traces lack the last column, which is not used.
    least = max(min(width, len(sample.shape)) - lead, *positions.values())
    return Layout(
        name,
        positions,
        *(form.time_unit, form.address_unit, form.size_unit, form.flag),
        lead=lead,
        least_fields=least,
        most_fields=max(width, len(sample.shape), len(sample.header)) - lead,
    )


def _values_suit(
    name: str, sample: Sample, places: list[int], *, complete: bool
) -> bool:
    """Tells apart, by their values, formats whose columns are all numbers."""

    def values(column: int) -> list[float]:
        return sample.values(places[column])

    def flags(column: int) -> bool:
        others = sum(value not in (0, 1) for value in values(column))
        return others <= max(len(sample.rows) // 10, len(sample.rows) > 2)

    if name == "nexus5":
        pairs = zip(values(1), values(2), strict=True)
        agreeing = sum(abs(512 * n - size) <= 512 for n, size in pairs)
        return 2 * agreeing > len(sample.rows)
    if name == "tencent-cbs":
        return flags(3) and date_unit(values(0)) == "s"
    if name != _FIVE_COLUMNS or not flags(4):
        return not name.startswith("ascii-")
    if flags(3) and date_unit(values(0)) == "s" and not complete:
        raise InputError(
            "cannot tell whether its op is in column 4 or 5; give --format "
            f"tencent-cbs for 4, or --format {_FIVE_COLUMNS} for 5"
        )
    return True


def _agrees(layout: Layout, named: dict[str, Column]) -> bool:
    """Whether a header puts everything where a known format has it."""
    return ("time" in named) and all(
        layout.positions.get(role) == column.position - layout.lead
        for role, column in named.items()
        if role != "host"
    )


def _with_stated_units(layout: Layout, named: dict[str, Column]) -> Layout:
    for role, column in named.items():
        if layout.positions.get(role) != column.position - layout.lead:
            continue
        if column.unit:
            unit = "address" if role == "offset" else role
            setattr(layout, f"{unit}_unit", column.unit)
        if column.read_flag is not None:
            layout.flag = _FLAGS[column.read_flag]
    return layout


def _delimited(columns: dict[str, Column], sample: Sample) -> Layout:
    positions = {role: column.position for role, column in columns.items()}
    widths = [len(row.fields) for row in sample.rows] or [0]
    layout = Layout(
        "delimited",
        positions,
        least_fields=min(len(sample.shape), max(positions.values()) + 2),
        most_fields=max(len(sample.header), *widths) or None,
    )
    names = [plain(name) for name in sample.header]
    if sample.separator == " ":
        for name in filter(names.__contains__, ("comm", "process", "task")):
            layout.positions["name"] = names.index(name)
            layout.most_fields = len(names)
    return _with_stated_units(layout, columns)


def _unknown(sample: Sample, named: dict[str, Column]) -> InputError:
    row = sample.first
    if any(_SECTION.fullmatch(each.line) for each in [*sample.titles, row]):
        remedy = "it looks like a fio job, so run it with --job"
    elif (
        not sample.shape and set(REQUIRED) <= named_columns(row.fields).keys()
    ):
        remedy = "it is a header, so give a file that has rows below it"
    elif sample.header and sample.shape:
        missing = next(role for role in REQUIRED if role not in named)
        remedy = f"say which column is the {missing}: --columns {missing}=NAME"
    else:
        remedy = (
            "name its columns, as in --columns time,-,op,offset,size, or "
            "give --format"
        )
    return _rejected(
        row.number, row.line, f"this is no request of a known format; {remedy}"
    )
