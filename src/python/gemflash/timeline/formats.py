"""The two formats that Perfetto opens. Both keep whole nanoseconds."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, BinaryIO

from .slices import Slice, Track

_PS_PER_NS = 1000
_GROUP = "flash"


def write_json(tracks: Iterable[Track], file: BinaryIO) -> None:
    """Chrome's trace events, with a thread for each track."""

    def meta(kind: str, thread: int, **args: Any) -> dict[str, Any]:
        return {"ph": "M", "name": kind, "pid": 1, "tid": thread, "args": args}

    def spans(slices: list[Slice], thread: int) -> Iterator[dict[str, Any]]:
        for one in slices:
            start, end = one.start // _PS_PER_NS, one.end // _PS_PER_NS
            yield {
                **{"ph": "X", "name": one.name, "pid": 1, "tid": thread},
                **{"ts": start / 1000, "dur": (end - start) / 1000},
                "args": one.details,
            }
            yield from spans(one.children, thread)

    file.write(b'{"displayTimeUnit": "ns", "traceEvents": [\n')
    file.write(json.dumps(meta("process_name", 1, name=_GROUP)).encode())
    for thread, track in enumerate(tracks, 2):
        for event in (
            meta("thread_name", thread, name=track.name),
            meta("thread_sort_index", thread, sort_index=thread),
            *spans(track.slices, thread),
        ):
            file.write(b",\n" + json.dumps(event).encode())
    file.write(b"\n]}\n")


# Field numbers and values of perfetto_trace.proto. So little of it is needed
# that encoding by hand spares every user the protobuf runtime.
_PACKET = 1
_TIMESTAMP, _SEQUENCE, _EVENT, _DESCRIPTOR = 8, 10, 11, 60
_UUID, _TRACK_NAME, _PARENT, _CHILD_ORDERING, _RANK = 1, 2, 5, 11, 12
_ANNOTATION, _TYPE, _TRACK, _EVENT_NAME = 4, 9, 11, 23
_UINT_VALUE, _STRING_VALUE, _ANNOTATION_NAME = 3, 6, 10
_BEGIN, _END, _BY_RANK = 1, 2, 3


def write_protobuf(tracks: Iterable[Track], file: BinaryIO) -> None:
    """Perfetto's own track events."""

    def packet(fields: bytes) -> None:
        file.write(_message(_PACKET, fields + _field(_SEQUENCE, 1)))

    def describe(uuid: int, name: str, fields: bytes) -> None:
        fields += _field(_UUID, uuid) + _field(_TRACK_NAME, name)
        packet(_message(_DESCRIPTOR, fields))

    def event(time: int, kind: int, uuid: int, fields: bytes = b"") -> None:
        fields += _field(_TYPE, kind) + _field(_TRACK, uuid)
        stamp = _varint(_TIMESTAMP << 3) + _varint(time // _PS_PER_NS)
        packet(stamp + _message(_EVENT, fields))

    def write(slices: list[Slice], uuid: int) -> None:
        for one in slices:
            details = b"".join(_annotation(*d) for d in one.details.items())
            name = _field(_EVENT_NAME, one.name)
            event(one.start, _BEGIN, uuid, name + details)
            write(one.children, uuid)
            event(one.end, _END, uuid)

    describe(1, _GROUP, _field(_CHILD_ORDERING, _BY_RANK))
    for uuid, track in enumerate(tracks, 2):
        describe(uuid, track.name, _field(_PARENT, 1) + _field(_RANK, uuid))
        write(track.slices, uuid)


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def _message(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(content)) + content


@lru_cache(maxsize=4096)
def _field(number: int, value: int | str) -> bytes:
    if isinstance(value, str):
        return _message(number, value.encode())
    return _varint(number << 3) + _varint(value)


@lru_cache(maxsize=4096)
def _annotation(name: str, value: int | str) -> bytes:
    kind = _STRING_VALUE if isinstance(value, str) else _UINT_VALUE
    return _message(
        _ANNOTATION, _field(_ANNOTATION_NAME, name) + _field(kind, value)
    )
