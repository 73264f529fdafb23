"""Timelines, against hand arithmetic and Perfetto's own message classes."""

import json
import random
from collections import defaultdict
from typing import NamedTuple

import pytest
from perfetto.protos.perfetto.trace import perfetto_trace_pb2 as protos
from small_drives import mixed_jobs, random_settings, small, writes

from gemflash import Drive, Job

WHOLE = {"timeline_length": "1000s"}


class Span(NamedTuple):
    depth: int
    name: str
    # In ns.
    start: int
    end: int
    details: dict


def read_json(path):
    """Spans by track. Fails unless they are in order and properly nested."""
    names, tracks, stacks = {}, {}, defaultdict(list)
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["name"] == "thread_name":
            names[event["tid"]] = event["args"]["name"]
            tracks[event["args"]["name"]] = []
        elif event["ph"] == "X":
            start = round(event["ts"] * 1000)
            end = start + round(event["dur"] * 1000)
            track, stack = tracks[names[event["tid"]]], stacks[event["tid"]]
            assert not track or track[-1].start <= start <= end
            while stack and stack[-1] <= start and stack[-1] < end:
                stack.pop()
            assert not stack or end <= stack[-1]
            track.append(
                Span(len(stack), event["name"], start, end, event["args"])
            )
            stack.append(end)
    return tracks


@pytest.fixture
def timeline(tmp_path):
    def run(drive, workload, **options):
        path = tmp_path / "timeline.json"
        result = drive.run(workload, timeline=path, **options)
        return result, read_json(path)

    return run


def shapes(track):
    return [span[:4] for span in track]


def time_in(track, name):
    return sum(s.end - s.start for s in track if s.name.startswith(name))


def test_a_read_by_hand(timeline):
    """Seven cycles of 25 ns, tWB 100, tR, seven cycles, tCCS 500, a preamble
    of 25, 4 KiB at 333 MT/s (12,300 ns) and a postamble of 15."""
    result, tracks = timeline(small(), Job(rw="read", bs="4k", requests=1))
    assert result.warnings == []
    assert list(tracks) == ["channel 0", "die 0.0"]
    assert shapes(tracks["channel 0"]) == [
        (0, "read command (host)", 0, 175),
        (0, "select output (host)", 75_275, 75_450),
        (0, "data out (host)", 75_975, 88_275),
    ]
    assert shapes(tracks["die 0.0"]) == [
        (0, "read (host)", 0, 88_290),
        (1, "busy", 275, 75_275),
        (1, "data out", 75_975, 88_275),
    ]
    assert tracks["channel 0"][2].details == {"die": 0, "bytes": 4096}


def test_every_channel_and_die_has_a_track(timeline):
    _, tracks = timeline(Drive("reference"), Job(rw="read", requests=1))
    assert list(tracks) == [
        name
        for channel in range(8)
        for name in (
            f"channel {channel}",
            *(f"die {channel}.{die}" for die in range(8)),
        )
    ]


def test_collection_is_named_and_counted(timeline):
    result, tracks = timeline(small(), writes(300), **WHOLE)
    names = [span.name for span in tracks["die 0.0"]]
    ftl = result.stats.ftl
    assert names.count("program (host)") == 300
    assert names.count("program (collection)") == ftl.moved_units > 0
    assert names.count("read (collection)") == ftl.moved_units
    assert names.count("erase (collection)") == ftl.collections
    moved = [s.name for s in tracks["channel 0"]].count("data in (collection)")
    assert moved == ftl.moved_units


def test_a_suspended_program_shows_its_two_parts(timeline):
    changes = {"nand.suspend": "all", "nand.t_suspend": "20us"}
    table = {
        "time": [0, 100e-6],
        "op": ["write", "read"],
        "offset": [0, 1 << 20],
        "size": [4096, 4096],
    }
    _, tracks = timeline(small(changes), table)
    program, _, first, stopping, rest = tracks["die 0.0"]
    read = tracks["die 0.0 +1"][0]
    assert (program.name, read.name) == ("program (host)", "read (host)")
    assert 100_000 < first.end == stopping.start < 101_000
    assert stopping.end - stopping.start == 20_000
    assert stopping.end <= read.start < read.end <= rest.start
    names = [span.name for span in tracks["channel 0"]]
    assert names.index("suspend (host)") < names.index("resume (host)")


def test_a_sneak_cuts_a_burst_in_two(timeline):
    drive = Drive("ics", {"channel.status": "ics"})
    job = Job(rw="randread", iodepth=64, requests=400)
    result, tracks = timeline(drive, job, **WHOLE)
    for number, channel in enumerate(result.stats.channels):
        spans = tracks[f"channel {number}"]
        paused = [s for s in spans if "paused with bytes left" in s.details]
        assert len(paused) == channel["sneaks"] > 0
        polls = sum(span.details.get("reads", 0) for span in spans)
        assert polls == channel["status_reads"]


def without_events(result):
    document = result.to_dict()
    del document["stats"]["host"]["events"], document["warnings"]
    return document


@pytest.mark.parametrize(
    "seed",
    [
        *range(10),
        *(pytest.param(n, marks=pytest.mark.slow) for n in range(10, 70)),
    ],
)
def test_any_drive_nests_and_a_window_is_a_cut_of_the_whole(seed, timeline):
    rng = random.Random(seed)
    quick = {"nand.t_prog": "200us", "nand.t_erase": "500us"}
    drive = Drive("reference", random_settings(rng) | quick, seed=seed)
    jobs = mixed_jobs(rng, 60)[:2]
    result, whole = timeline(drive, jobs, **WHOLE)
    for number, channel in enumerate(result.stats.channels):
        track = whole[f"channel {number}"]
        assert all(span.depth == 0 for span in track)
        moving = time_in(track, "data ") * 1000
        assert moving == pytest.approx(channel["time"]["data"], rel=1e-3)

    start = round(result.seconds * 0.6e9)
    end = start + round(result.seconds * 0.1e9)
    window = {"timeline_start": f"{start}ns"}
    window["timeline_length"] = f"{end - start}ns"
    cut_result, cut = timeline(drive, jobs, **window)
    assert "--timeline-start" in cut_result.warnings[0]
    plain = without_events(drive.run(jobs))
    assert without_events(result) == without_events(cut_result) == plain

    def within(tracks):
        return sorted(
            (name.partition(" +")[0], s.name, *edges)
            for name, track in tracks.items()
            for s in track
            if (edges := (max(s.start, start), min(s.end, end)))[0] < edges[1]
        )

    assert within(cut) == within(whole)
    assert all(
        start <= s.start <= s.end <= end for t in cut.values() for s in t
    )


def test_perfetto_reads_the_same_slices(timeline, tmp_path):
    drive = small({"nand.suspend": "all", "geometry.ways": 2})
    job = Job(rw="randrw", iodepth=8, requests=300)
    _, expected = timeline(drive, job, **WHOLE)
    drive.run(job, timeline=tmp_path / "t.pftrace", **WHOLE)
    encoded = (tmp_path / "t.pftrace").read_bytes()
    trace = protos.Trace.FromString(encoded)
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == len(encoded)

    group, *packets = trace.packet
    root = group.track_descriptor
    assert root.child_ordering == root.EXPLICIT
    names, tracks, stacks = {}, {}, defaultdict(list)
    for packet in packets:
        assert packet.trusted_packet_sequence_id == 1
        event, described = packet.track_event, packet.track_descriptor
        if packet.HasField("track_descriptor"):
            assert described.parent_uuid == root.uuid
            assert described.sibling_order_rank == len(names) + 2
            names[described.uuid] = described.name
            tracks[described.name] = []
            continue
        track, stack = (
            tracks[names[event.track_uuid]],
            stacks[event.track_uuid],
        )
        if event.type == event.TYPE_SLICE_BEGIN:
            details = {
                note.name: getattr(note, note.WhichOneof("value"))
                for note in event.debug_annotations
            }
            track.append(
                Span(len(stack), event.name, packet.timestamp, 0, details)
            )
            stack.append(len(track) - 1)
        else:
            assert event.type == event.TYPE_SLICE_END
            index = stack.pop()
            track[index] = track[index]._replace(end=packet.timestamp)
    assert tracks == expected


def test_it_shares_a_bus_trace(timeline, tmp_path):
    drive, job = small(), writes(60)
    drive.run(job, bus_trace=tmp_path / "alone.csv")
    _, both = timeline(drive, job, bus_trace=tmp_path / "both.csv")
    assert both == timeline(drive, job)[1]
    alone = (tmp_path / "alone.csv").read_bytes()
    assert (tmp_path / "both.csv").read_bytes() == alone


def test_the_command_notes_a_cut(command, tmp_path):
    run = ("run", "--drive=reference", "--iodepth=1", "--requests=400")
    path = tmp_path / "t.json"
    status, _, errors = command(*run, "--timeline", path)
    assert status == 0
    # A read of 4 KiB takes 8 KiB's 100.6 us, so 198 end within 20 ms.
    assert "covers 0 to 20 ms, which cuts or leaves out 202 of 400" in errors
    assert max(s.end for t in read_json(path).values() for s in t) == 20e6
    _, _, errors = command(*run, "--timeline", path, "--timeline-start=1s")
    assert "empty, as the flash was idle from 1,000 to 1,020 ms" in errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--timeline=t --timeline-start=5", "timeline_start: cannot read '5'"),
        ("--timeline=t --timeline-length=0", "timeline_length: 0 is out of"),
        ("--timeline=t --timeline-start=-1ms", "-1ms is out of range"),
        ("--timeline-length=1ms", "no file; name one with --timeline"),
        ("--timeline=missing/t", "timeline: cannot write in missing"),
        ("--timeline=t --log=./t", "timeline: t is also the log"),
        ("--timeline=t --bus-trace=t", "is also the bus_trace"),
        ("--timeline=in.csv --trace=in.csv", "this is the trace being read"),
        ("--bus-trace=in.csv --trace=in.csv", "this is the trace being read"),
        ("--save-image=in.csv --trace=in.csv", "this is the trace being read"),
    ],
)
def test_bad_input(command, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    trace = "time,op,offset,size\n0.5,read,0,4096\n"
    (tmp_path / "in.csv").write_text(trace)
    status, _, errors = command("run", *words.split())
    assert status == 2
    assert message in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == [trace]


@pytest.mark.slow
def test_a_window_too_large_stops_early(tmp_path):
    job = Job(rw="randread", iodepth=32, requests=300_000)
    result = Drive("reference").run(job, timeline=tmp_path / "t", **WHOLE)
    assert "would have grown too large" in result.warnings[0]
