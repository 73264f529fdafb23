"""Builds the Python extension. gem5 reads SConscript instead."""

import os
import sysconfig
from pathlib import Path

import pybind11
from SCons.Script import Environment, SetOption, VariantDir

sources = sorted(
    (
        path.relative_to("src")
        for path in Path("src/gemflash").rglob("*.cc")
        if "gem5" not in path.parts
    ),
    # Bindings link last, or their unoptimised copies of inline code would win.
    key=lambda path: ("bindings" in path.parts, path),
)

env = Environment(ENV=os.environ, CXX=os.environ.get("CXX", "g++"))
env.Append(
    CPPPATH=["#src"],
    CXXFLAGS=[
        *("-std=c++17", "-O2", "-fvisibility=hidden", "-ffp-contract=off"),
        *("-Wall", "-Wextra", "-Wundef"),
        *("-isystem", pybind11.get_include()),
        *("-isystem", sysconfig.get_path("include")),
        *os.environ.get("CXXFLAGS", "").split(),
    ],
    LINKFLAGS=os.environ.get("LDFLAGS", "").split(),
)
if folder := os.environ.get("GEMFLASH_OBJECT_CACHE"):
    env.CacheDir(folder)
SetOption("num_jobs", len(os.sched_getaffinity(0)))
VariantDir("build/core", "src", duplicate=False)

objects = [
    env.SharedObject(
        f"build/core/{source}",
        # Bindings are slow to optimise and never in the loop.
        CXXFLAGS=env["CXXFLAGS"] + ["-O0"] * ("bindings" in source.parts),
    )
    for source in sources
]
env.SharedLibrary(
    "src/python/gemflash/_core",
    objects,
    SHLIBPREFIX="",
    SHLIBSUFFIX=sysconfig.get_config_var("EXT_SUFFIX"),
)
