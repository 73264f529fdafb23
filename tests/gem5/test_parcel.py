"""The host's end of --copy-in and --copy-out. None of this needs a gem5."""

import os
import struct
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemflash import InputError
from gemflash.guest.parcel import Copy, receive, send

FILE, PROGRAM, FOLDER, LINK = 0o100644, 0o104755, 0o40755, 0o120777


def record(mode, name, data=b""):
    name = os.fsencode(name)
    return struct.pack("<IIQ", mode, len(name), len(data)) + name + data


def unpack(tmp_path, *records):
    (tmp_path / "to").mkdir(exist_ok=True)
    (tmp_path / "parcel").write_bytes(b"gemflash parcel\n" + b"".join(records))
    copy = Copy(tmp_path / "to/out", PurePosixPath("/mnt/out"))
    return receive(tmp_path / "parcel", [copy])


def tree(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")}


def test_a_tree_arrives(tmp_path):
    assert not unpack(
        tmp_path,
        record(FOLDER, "/mnt/out"),
        record(FILE, "/mnt/out/a b", b"text"),
        record(PROGRAM, "/mnt/out/run"),
    )
    assert (tmp_path / "to/out/a b").read_bytes() == b"text"
    assert (tmp_path / "to/out/run").stat().st_mode & 0o4100 == 0o100


@given(
    st.lists(
        st.tuples(
            st.sampled_from([FILE, FOLDER, LINK, 0]),
            st.lists(st.sampled_from(["..", ".", "", "out", "a", "\0"])),
        ),
        max_size=5,
    )
)
def test_nothing_lands_outside_the_destination(tmp_path_factory, entries):
    # Deep enough that even a fault could not leave the test's own folder.
    root = tmp_path_factory.mktemp("host")
    (folder := root / "1/2/3/4").mkdir(parents=True)
    unpack(
        folder,
        record(FOLDER, "/mnt/out"),
        *(
            record(mode, "/".join(["/mnt/out", *parts[:5]]), b"..")
            for mode, parts in entries
        ),
    )
    made = tree(root) - {
        f"1/2/3/4/to/out/{n}" for n in tree(folder / "to/out")
    }
    assert made == {"1", "1/2", "1/2/3", "1/2/3/4"} | {
        f"1/2/3/4/{name}" for name in ("parcel", "to", "to/out")
    }
    assert not any(path.is_symlink() for path in root.rglob("*"))


def test_the_hosts_links_are_not_followed(tmp_path):
    (tmp_path / "to/out").mkdir(parents=True)
    (kept := tmp_path / "kept").write_text("mine")
    (tmp_path / "to/out/soft").symlink_to(kept)
    (tmp_path / "to/out/up").symlink_to(tmp_path)
    (tmp_path / "to/out/hard").hardlink_to(kept)
    failures = unpack(
        tmp_path,
        record(FOLDER, "/mnt/out"),
        *(record(FILE, f"/mnt/out/{n}") for n in ("soft", "up/kept", "hard")),
    )
    assert len(failures) == 2 and "leads out" in failures[0]
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    "sent, words",
    [
        (record(0, "/mnt/out"), "no such readable file"),
        (record(FILE, "/mnt/other"), "did not send"),
        (record(FILE, "/mnt/out", b"cut short")[:-1], "did not send"),
    ],
)
def test_what_is_missing_is_named(tmp_path, sent, words):
    [failure] = unpack(tmp_path, sent)
    assert "/mnt/out" in failure and words in failure
    assert tree(tmp_path / "to") == set()


def test_what_cannot_be_sent_is_named(tmp_path):
    def refused(words, room=100):
        copy = Copy(tmp_path / "in", PurePosixPath("/in"))
        with pytest.raises(InputError, match=f"--copy-in: .*{words}"):
            send(tmp_path / "parcel", "true", copy_in=[copy], room=room)

    refused("in: No such file")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/big").write_bytes(bytes(100))
    refused("no room for .*big", room=99)
    os.mkfifo(tmp_path / "in/pipe")
    refused("pipe: Not a file")
    (tmp_path / "in/loop").symlink_to(".")
    refused("loop: It links")
