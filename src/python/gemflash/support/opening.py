"""Opens a user's file: compressed or not, in whatever encoding."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from .errors import InputError
from .paths import CONFIGS

Chunks: TypeAlias = Iterator[bytes]

CHUNK_BYTES = 1 << 20
# A file may have been compressed again, as a download often is.
_MOST_LAYERS = 4
# By a file's first bytes, since its name may mislead and a pipe has none.
_COMPRESSIONS = {
    b"\x1f\x8b": "gz",
    b"\xfd7zXZ\0": "xz",
    b"BZh": "bz2",
    b"\x28\xb5\x2f\xfd": "zst",
    # pzstd starts with a frame that holds no data.
    b"\x50\x2a\x4d\x18": "zst",
}


class _Stream(io.RawIOBase):
    """Chunks as a file, which is what the decompressors take."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


def _chunks_of(file: Any) -> Chunks:
    return iter(lambda: file.read(CHUNK_BYTES), b"")


def peek(
    chunks: Chunks, count: int = CHUNK_BYTES // 4
) -> tuple[bytes, Chunks]:
    """Looks at the start of a stream without consuming it.

    Returns at least `count` bytes, or all if the stream is shorter, and an
    iterator that gives the whole stream again.
    """
    head = b""
    while len(head) < count and (chunk := next(chunks, b"")):
        head += chunk
    return head, chain([head] if head else [], chunks)


def _decompressed(chunks: Chunks, compression: str) -> Chunks:
    from xopen import xopen

    stream = io.BufferedReader(_Stream(chunks))
    # With no threads it starts no other program, and fails at the damage.
    with xopen(stream, "rb", threads=0, format=compression) as file:
        yield from _chunks_of(file)


def _unpacked(chunks: Chunks, name: str) -> Chunks:
    """Undoes each layer of compression, and refuses tar and zip files."""
    try:
        for _ in range(_MOST_LAYERS):
            head, chunks = peek(chunks)
            for magic, compression in _COMPRESSIONS.items():
                if head.startswith(magic):
                    chunks = _decompressed(chunks, compression)
        head, chunks = peek(chunks)
        is_archive = head[257:262] == b"ustar" or head.startswith(b"PK\3\4")
        if not is_archive:
            yield from chunks
    except MemoryError:
        raise
    # Each decompressor has an error class of its own, and they share no base.
    except Exception as error:
        raise InputError(
            f"{name}: cannot read all of it ({error}); make or fetch it again"
        ) from None
    if is_archive:
        raise InputError(
            f"{name}: it is an archive or a workbook; unpack it, or save it "
            "as CSV, and give the files in it"
        )


def _shipped(samples: str) -> dict[str, Path]:
    return {each.stem: each for each in sorted((CONFIGS / samples).iterdir())}


def located(path: str, samples: str) -> Path:
    """The file at `path`, or else the sample of that name.

    `samples` is the folder of configs/ to look in, such as "traces".
    """
    shipped = _shipped(samples)
    ours = path in shipped and not Path(path).is_file()
    return shipped[path] if ours else Path(path)


@contextmanager
def opened(path: str, samples: str) -> Iterator[Chunks]:
    """The bytes of a file or a sample, unpacked; "-" is standard input."""
    with ExitStack() as stack:
        try:
            file = (
                sys.stdin.buffer
                if path == "-"
                else stack.enter_context(located(path, samples).open("rb"))
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(
                f"{path}: cannot open it ({reason}); check the name, or try "
                f"one of the samples: {', '.join(_shipped(samples))}"
            ) from None
        yield _unpacked(_chunks_of(file), path)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by a byte-order mark or by the pattern of zeros."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[:200:2], head[1:200:2]
    if odd and odd.count(0) > 0.8 * len(odd) and 0 not in even:
        return "utf-16-le"
    if odd and even.count(0) > 0.8 * len(even) and 0 not in odd:
        return "utf-16-be"
    return None


def as_text(chunks: Chunks) -> Chunks:
    """Recodes to UTF-8 lines that end in LF or CRLF."""
    head, chunks = peek(chunks)
    if encoding := _wide_encoding(head):
        texts = codecs.iterdecode(chunks, encoding, "replace")
        head, chunks = peek(text.encode() for text in texts)
    if b"\n" not in head.rstrip() and b"\r" in head.rstrip():
        return (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return chunks


def shown(text: bytes | str) -> str:
    """A line from a user's file, safe to print."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    text = text.strip().replace("\t", " ")
    safe = "".join(
        letter if letter.isprintable() else ascii(letter)[1:-1]
        for letter in text[:200]
    )
    return safe if len(safe) <= 160 else safe[:157] + "..."
