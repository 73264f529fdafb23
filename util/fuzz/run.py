"""Fuzzes one parser under the address and undefined-behaviour sanitizers.

text, ftrace, xperf and blktrace are the compiled trace parsers. detect is the
whole way from a trace to commands, fio and flows from fio's and MQSim's job
files to requests, and drive from any drive file to its settings. It needs
clang with its runtime (Debian: clang, libclang-rt-dev) and, for the last
four, `pip install atheris`.
"""

import argparse
import importlib
import os
import random
import shutil
import struct
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MODEL = ROOT / "src" / "gemflash"
BUILD = ROOT / "build" / "fuzz"
CLANG = ["clang++", "-std=c++17", "-O1", "-gline-tables-only", f"-I{ROOT}/src"]
CLANG += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CLANG += ["-fno-sanitize=vptr,function", "-D_GLIBCXX_ASSERTIONS"]
SOURCES = [*MODEL.glob("core/*.cc"), *MODEL.glob("workload/**/*.cc")]
# The compiled targets, with their grammars as LineLayout numbers them.
PARSERS = {"text": -1, "ftrace": 3, "xperf": 4, "blktrace": -1}
# The Python targets: the folder of their samples, and their longest input.
READERS = {
    "detect": ("traces", 768),
    "fio": ("jobs", 512),
    "flows": ("jobs", 4096),
    "drive": ("drives", 8192),
}


_PARSER_SOURCES = ["core/errors"] + [
    f"workload/{name}"
    for name in (
        "blktrace_parser",
        "fields",
        "operation",
        "record",
        "text_parser",
        "trace_line",
        "trace_totals",
    )
]


def _parser_command(target: str) -> list[str | Path]:
    program = BUILD / target
    subprocess.run(
        [
            *CLANG,
            "-fsanitize=fuzzer",
            f"-DFUZZ_BINARY={int(target == 'blktrace')}",
            f"-DFUZZ_GRAMMAR={PARSERS[target]}",
            HERE / "parsers.cc",
            *MODEL.glob("workload/grammars/*.cc"),
            *(MODEL / f"{name}.cc" for name in _PARSER_SOURCES),
            "-o",
            program,
        ],
        check=True,
    )
    return [program]


def _sanitized_package() -> None:
    """Makes a copy of the package with a sanitized workload layer in it."""
    package = BUILD / "gemflash"
    ignore = shutil.ignore_patterns("*.so")
    for source, copy in (
        (ROOT / "src/python/gemflash", package),
        (MODEL, package / "share/src/gemflash"),
        (ROOT / "configs", package / "share/configs"),
    ):
        shutil.copytree(source, copy, ignore=ignore, dirs_exist_ok=True)
    names = ("module", "workload_readers")
    subprocess.run(
        [
            *(*CLANG, "-fsanitize=fuzzer-no-link", "-shared", "-fPIC", "-O0"),
            *("-isystem", pybind11.get_include()),
            *("-isystem", sysconfig.get_path("include")),
            *(MODEL / "bindings" / f"{name}.cc" for name in names),
            *SOURCES,
            "-o",
            package / "_core.so",
        ],
        check=True,
    )


def _reader_command(target: str, *, build: bool) -> list[str | Path]:
    atheris = importlib.import_module("atheris")
    if target == "drive":
        # This reader is all Python, so the usual build will do.
        os.environ["PYTHONPATH"] = str(ROOT / "src/python")
    else:
        if build:
            _sanitized_package()
        os.environ["PYTHONPATH"] = str(BUILD)
        # Python itself never frees everything.
        os.environ["ASAN_OPTIONS"] = "detect_leaks=0"
        os.environ["LD_PRELOAD"] = f"{atheris.path()}/asan_with_fuzzer.so"
    return [sys.executable, HERE / "readers.py", target]


def _seed(target: str, corpus: Path, more: list[Path]) -> None:
    folder, longest = READERS.get(target, READERS["detect"])
    files = [*(ROOT / "configs" / folder).glob("*.*"), *more]
    seeds = [file.read_bytes() for file in files]
    # A longer sample is cut at the end of a line.
    seeds = [
        seed
        if len(seed) < longest
        else seed[: seed.rfind(b"\n", 0, longest - 1) + 1]
        for seed in seeds
    ]
    event = struct.Struct("<IIQQIIIIIHH")
    seeds.append(event.pack(0x65617407, 0, 5, 8, 512, 7, 0, 0, 0, 0, 0) * 3)
    corpus.mkdir(exist_ok=True)
    for index, seed in enumerate(seeds):
        # A target takes its options from the last bytes.
        options = random.Random(index).randbytes(20)
        tail = options if target in PARSERS else b"\x83"
        (corpus / f"seed{index}").write_bytes(seed + tail)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=[*PARSERS, *READERS])
    parser.add_argument("seeds", nargs="*", type=Path, help="more samples")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument(
        "--built", action="store_true", help="keep the last sanitized package"
    )
    args = parser.parse_args()
    BUILD.mkdir(parents=True, exist_ok=True)
    corpus = BUILD / f"{args.target}-corpus"
    _seed(args.target, corpus, args.seeds)
    if args.target in PARSERS:
        command, longest = _parser_command(args.target), 2048
    else:
        command = _reader_command(args.target, build=not args.built)
        longest = READERS[args.target][1]
    limits = [
        f"-max_total_time={args.seconds}",
        f"-max_len={longest}",
        "-timeout=60",
    ]
    return subprocess.run([*command, corpus, *limits], cwd=BUILD).returncode


if __name__ == "__main__":
    sys.exit(main())
