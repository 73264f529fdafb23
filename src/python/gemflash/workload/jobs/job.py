"""A synthetic job, in fio's words."""

import difflib
import re
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from ...settings.schema import Setting, declared_in
from ...support.errors import InputError, placed_by
from ...support.native import core
from ...support.paths import MODEL

DEFAULT_REQUESTS = 100_000
_ENDINGS = {
    *("requests", "runtime", "size", "filesize", "io_size", "loops"),
    "number_ios",
}


@cache
def job_settings() -> dict[str, Setting]:
    declared = declared_in(MODEL / "workload" / "job.def")
    return {setting.key: setting for setting in declared}


def _text(key: str, value: object) -> str:
    kind = job_settings()[key].kind
    text = str(value).strip()
    if kind == "flag":
        return {"1": "true", "0": "false"}.get(text, text.lower())
    if kind == "choice" or key == "random_distribution":
        text = text.lower()
    if kind == "duration" and re.fullmatch(r"[-+\d.e]+", text):
        # As in fio, a plain thinktime counts microseconds.
        if key == "thinktime":
            return text if text == "0" else f"{text}us"
        return f"{text}s"
    if kind == "real" and not key.startswith("zone_"):
        # These are percentages already, so 70% is not 0.7.
        text = text.removesuffix("%")
    if key == "verify" and text.lower() in ("0", "none", "false"):
        return ""
    # A lone surrogate, from a file name or argument, has no C++ form.
    return text.encode(errors="backslashreplace").decode()


class Job:
    """A stream of made-up requests: `Job(rw="randread", bs="4k")`.

    The keys are fio's, and `requests`. A job that names no end (`requests`,
    `runtime`, a size, `loops` or `number_ios`) makes 100,000.
    `places` says where each key was written, for messages.
    """

    # The job files that it came from, which no output may replace.
    read_from: tuple[str, ...] = ()

    def __init__(
        self,
        name: str = "",
        *,
        places: dict[str, str] | None = None,
        **settings: object,
    ) -> None:
        self._places = places or {}
        self._given = {"name": name, **settings}
        known = job_settings()
        for key in settings.keys() - known.keys():
            near = difflib.get_close_matches(key, known, n=1)
            remedy = f"did you mean {near[0]}?" if near else ""
            raise InputError(
                f"{key}: a job has no such key; "
                + (remedy or f"use one of {', '.join(known)}")
            )
        self.settings = {
            key: _text(key, value)
            for key, value in settings.items()
            if value is not None
        }
        action, colon, modifier = self["rw"].partition(":")
        if colon:
            self.settings |= {"rw": action, "offset_modifier": modifier}
        for key in ("requests", "loops"):
            if self.settings.get(key) == "0":
                with self.blamed():
                    raise InputError(
                        f"{key}: 0 would do nothing; use 1 or more"
                    )
        if not _ENDINGS & self.settings.keys():
            self.settings["requests"] = str(DEFAULT_REQUESTS)
        self.name = name or self["rw"]
        # Warnings to pass on with the results.
        self.notes: tuple[str, ...] = ()
        with self.blamed():
            self.paced: bool = core.job_is_paced(self.settings)

    def __getitem__(self, key: str) -> str:
        return self.settings.get(key, job_settings()[key].default)

    def __repr__(self) -> str:
        words = (f"{key}={value!r}" for key, value in self.to_dict().items())
        return f"Job({', '.join(words)})"

    @property
    def copies(self) -> int:
        return int(float(self["numjobs"]))

    def replace(self, **changes: object) -> "Job":
        """A job like this one, but for some keys. `bs` replaces `bssplit`."""
        given: dict[str, Any] = dict(self._given)
        if "bs" in changes:
            given["bssplit"] = None
        places = {k: at for k, at in self._places.items() if k not in changes}
        given |= changes
        job = Job(places=places, **given)
        job.notes, job.read_from = self.notes, self.read_from
        return job

    def to_dict(self) -> dict[str, Any]:
        """The arguments that make this job again."""
        usual = {key: self[key] for key in ("rw", "bs", "iodepth")}
        return {"name": self.name} | usual | self.settings

    def blamed(self) -> AbstractContextManager[None]:
        """Within this, an error about a key names its file and line."""
        whole_job = self._places.get("")
        return placed_by(lambda key: self._places.get(key, whole_job))
