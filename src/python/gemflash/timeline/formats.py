"""The two formats that Perfetto opens. Both keep whole nanoseconds."""

import json
from collections.abc import Iterable, Iterator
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


def write_protobuf(tracks: Iterable[Track], file: BinaryIO) -> None:
    """Perfetto's own track events, with all tracks in one group."""
    from perfetto.protos.perfetto.trace import perfetto_trace_pb2 as proto

    trace = proto.Trace()

    def packet(**fields: Any) -> Any:
        return trace.packet.add(trusted_packet_sequence_id=1, **fields)

    def event(time: int, kind: int, uuid: int) -> Any:
        added = packet(timestamp=time // _PS_PER_NS).track_event
        added.type, added.track_uuid = kind, uuid
        return added

    def add(one: Slice, uuid: int) -> None:
        begin = event(one.start, proto.TrackEvent.TYPE_SLICE_BEGIN, uuid)
        begin.name = one.name
        for name, value in one.details.items():
            if isinstance(value, str):
                begin.debug_annotations.add(name=name, string_value=value)
            else:
                begin.debug_annotations.add(name=name, uint_value=value)
        for child in one.children:
            add(child, uuid)
        event(one.end, proto.TrackEvent.TYPE_SLICE_END, uuid)

    group = {"uuid": 1, "name": _GROUP, "child_ordering": "EXPLICIT"}
    packet(track_descriptor=group)
    file.write(trace.SerializeToString())
    for uuid, track in enumerate(tracks, 2):
        # Traces join end to end, so only one track need be in memory.
        trace = proto.Trace()
        place = {"uuid": uuid, "parent_uuid": 1, "sibling_order_rank": uuid}
        packet(track_descriptor={"name": track.name, **place})
        for one in track.slices:
            add(one, uuid)
        file.write(trace.SerializeToString())
