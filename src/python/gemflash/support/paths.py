"""Where the sources and presets are, in a checkout or an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries copies of the checkout's src/gemflash and configs.
ROOT = (
    PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parents[2]
)
INCLUDE = ROOT / "src"
MODEL = INCLUDE / "gemflash"
CONFIGS = ROOT / "configs"
