"""The per-request log. The model writes CSV; Parquet is made from that."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..support.errors import InputError


@contextmanager
def csv_for(log: Path) -> Iterator[Path]:
    """Gives a path for the model's CSV, which ends up as `log`."""
    if log.suffix.lower() != ".parquet":
        yield log
        return
    import pyarrow.csv
    import pyarrow.parquet

    try:
        log.open("ab").close()
    except OSError as error:
        raise InputError(
            f"{log}: cannot write the request log ({error.strerror}); "
            "name another file"
        ) from None
    with tempfile.NamedTemporaryFile(suffix=".csv", dir=log.parent) as rows:
        yield Path(rows.name)
        # Picoseconds outgrow a signed integer after 106 days.
        times = dict.fromkeys(("submit_ps", "complete_ps"), pyarrow.uint64())
        options = pyarrow.csv.ConvertOptions(column_types=times)
        reader = pyarrow.csv.open_csv(rows.name, convert_options=options)
        with pyarrow.parquet.ParquetWriter(log, reader.schema) as writer:
            for batch in reader:
                writer.write_batch(batch)
