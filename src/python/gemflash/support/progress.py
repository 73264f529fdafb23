"""Progress on standard error, for work that turns out to be long."""

from typing import Any

from tqdm import tqdm


def progress_bar(total: int | None, unit: str, *, shown: bool) -> Any:
    return tqdm(
        total=total,
        unit=unit,
        unit_scale=True,
        delay=1,
        leave=False,
        # None shows it on a terminal only.
        disable=None if shown else True,
    )
