"""Builds the Python extension. gem5 reads SConscript instead.

The tuned build, which is the default, compiles the hot code twice: the second
time with a profile of util/train.py. GEMFLASH_TUNE=0 gives the quick build,
which compiles sooner and simulates more slowly. Their results are the same.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11
from SCons.Script import Default, Literal

# The package may not be installed yet.
sys.path.insert(0, str(Path("src/python").absolute()))
from gemflash.launch import rules
from gemflash.launch.sources import model_sources
from gemflash.support.compiling import EXPORTING, MODEL_FLAGS
from gemflash.support.paths import MODEL

# The code that requests pass through, as patterns under src/gemflash. A tuned
# build compiles it as one batch, so its private names must not collide.
HOT = [
    "cache/**/*",
    *("nand/**/*", "channel/**/*", "media/**/*"),
    *("ftl/*", "ftl/parts/**/*", "ftl/page/**/*"),
    *("controller/**/*", "drive/**/*"),
    *("core/alarms", "core/event_queue", "core/timing_wheel"),
    *("workload/generator", "workload/offsets", "workload/runner"),
    *("workload/source", "workload/record"),
    *("workload/fields", "workload/text_parser"),
]
# Folders that are left out wherever they are.
NEVER_HOT = {"bench", "policies"}
# At -O1, GCC 12 wrongly sees an overrun in Boost's small_vector.
QUICK = ["-O1", "-Wno-array-bounds", "-Wno-stringop-overflow"]
# Clang lacks the last of those.
QUICK += ["-Wno-unknown-warning-option"]
INLINE_FREELY = [
    "-O3",
    "--param=max-inline-insns-auto=200",
    "--param=inline-unit-growth=200",
    "--param=large-function-growth=1000",
    # These turn conditional moves into branches, which are then mispredicted.
    *("-fno-split-paths", "-fno-tracer"),
    # These only add instructions, as the loops are short.
    "-fno-tree-loop-vectorize",
    *("-fno-peel-loops", "-fno-unroll-loops"),
    *("-fno-unswitch-loops", "-fno-split-loops"),
    # With so much inlined, this spills fewer registers.
    "-fira-region=one",
]

# The benchmarks look for this symbol in the extension that they measure.
TUNED_MARK = """
extern "C" [[gnu::visibility("default")]] const bool gemflashTuned = true;
"""

env = rules.environment(
    os.environ.get("CXX", "g++"),
    [*MODEL_FLAGS, *EXPORTING, "-Wall", "-Wextra", "-Wundef"],
)
env.Append(LINKFLAGS=os.environ.get("LDFLAGS", "").split())
env["SHLIBSUFFIX"] = sysconfig.get_config_var("EXT_SUFFIX")
if folder := os.environ.get("GEMFLASH_OBJECT_CACHE"):
    env.CacheDir(folder)
user_flags = os.environ.get("CXXFLAGS", "").split()


def can_tune() -> bool:
    """The flags are those of GCC 10 and later."""
    probe = f"{env['CXX']} -Werror -fprofile-partial-training -E -xc++ -"
    done = subprocess.run(
        probe, shell=True, input=b"", capture_output=True, check=False
    )
    return done.returncode == 0


def hot_sources() -> list[Path]:
    matching = {
        path
        for pattern in HOT
        for path in MODEL.glob(f"{pattern}.cc")
        if NEVER_HOT.isdisjoint(path.relative_to(MODEL).with_suffix("").parts)
    }
    batched = rules.batched_sources()
    for path in sorted(matching - batched):
        print(f"{path} is not tuned, as batched.txt does not list it.")
    return sorted(matching & batched)


def tuned_steps(hot: list[Path], others: list) -> list:
    """The hot code with counters, its profile, and the hot code tuned."""
    whole = rules.batch_file(env, "build/tuned/hot.cc", hot)
    # GCC names the profile, and the functions in it, after the object.
    flags = [*user_flags, *INLINE_FREELY, "-dumpbase", "build/tuned/hot"]
    counters = rules.with_flags(env, *flags, "-fprofile-generate")
    counters.Append(LINKFLAGS=["-fprofile-generate"])
    counting = counters.SharedObject("build/tuned/counting", whole)
    trainee = counters.SharedLibrary("build/tuned/_core", [counting, *others])
    profile = env.Command(
        "build/tuned/hot.gcda",
        ["util/train.py", counting],
        [[sys.executable, "$SOURCE", "$(", str(trainee[0]), "$)"]],
        ENV=os.environ
        | {"GCOV_PREFIX": "build/tuned", "GCOV_PREFIX_STRIP": "999"},
    )
    # A change to any other file needs no new profile.
    env.Requires(profile, trainee)
    flags += ["-fprofile-use", "-fprofile-partial-training"]
    result = rules.with_flags(env, *flags).SharedObject(
        "build/tuned/tuned", whole
    )
    env.Depends(result, profile)
    return [*counting, *profile, *result]


python_env = rules.with_flags(
    env,
    # SCons would split a plain string at the spaces in a path.
    *("-isystem", Literal(pybind11.get_include())),
    *("-isystem", Literal(sysconfig.get_path("include"))),
    *(*user_flags, "-fvisibility=hidden"),
)
# Bindings are slow to optimise, and only one is called for every request. Both
# builds share them.
per_request = MODEL / "bindings/closed_loop.cc"
bindings = rules.with_flags(python_env, "-O2").SharedObject(
    "build/bindings/closed_loop", str(per_request)
) + rules.objects(
    rules.with_flags(python_env, "-O0"),
    "build/bindings",
    set(MODEL.glob("bindings/**/*.cc")) - {per_request},
)
kind = "quick" if os.environ.get("GEMFLASH_TUNE") == "0" else "tuned"
hot = hot_sources() if kind == "tuned" and can_tune() else []
level = QUICK if kind == "quick" else ["-O2"]
model = rules.model_objects(
    rules.with_flags(env, *level, *user_flags),
    f"build/{kind}",
    set(model_sources()) - set(hot),
)
# Of several copies of an inline function, the linker keeps the first. So the
# best optimised objects come first.
objects = steps = [*model, *bindings]
if hot:
    tuning = tuned_steps(hot, objects)
    mark = env.SharedObject(env.Textfile("build/tuned/mark.cc", [TUNED_MARK]))
    steps = [*objects, *tuning]
    objects = [tuning[-1], *objects, mark]
extension = env.SharedLibrary("src/python/gemflash/_core", objects)
# Tells util/setup.sh which of the two builds is in place.
kind_file = env.Textfile("build/kind.txt", [kind])
env.Requires(kind_file, extension)
# The bindings take longest, so they start first.
Default(bindings, kind_file)
rules.show_progress("Compiling gemflash", [*steps, *extension])
