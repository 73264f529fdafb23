import re
import subprocess
import sys

from gemflash.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_page_is_up_to_date():
    made = subprocess.check_output(
        [sys.executable, ROOT / "util/make_reference.py"], text=True
    )
    assert (ROOT / "docs/reference.md").read_text() == made, (
        "run: python util/make_reference.py > docs/reference.md"
    )


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^):#]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), f"{page} links to {link}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in readme] == []
