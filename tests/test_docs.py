import json
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from gemflash.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_page_is_up_to_date():
    made = subprocess.check_output(
        [sys.executable, ROOT / "util/make_reference.py"], text=True
    )
    assert (ROOT / "docs/reference.md").read_text() == made, (
        "run: python util/make_reference.py > docs/reference.md"
    )


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [
        re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
    ]


def test_links_lead_somewhere():
    for page in PAGES:
        links = re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text())
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists(), f"{page} links to {file}"
            assert not anchor or anchor in anchors(target), (page, anchor)


def opening(page):
    """What comes before the first section, and the first code in that."""
    text = page.read_text().partition("\n## ")[0]
    code = re.search(r"```\w+\n(.*?)```|\n\n    (\S[^\n]*)", text, re.DOTALL)
    return text, code and (code[1] or code[2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_opens_with_its_purpose_and_something_to_try(page):
    text, code = opening(page)
    assert code or page.stem == "tutorial"
    assert len(text.partition("```")[0].split()) > 15


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("glossary", "Effective spare"),
        ("drives", "QLC, 4 channels"),
        ("status", "100,000 of 100,000 completed"),
        ("controller", "The limit is the firmware"),
        ("zones", "100,000 of 100,000 completed"),
        ("validation", "100,000 of 100,000 completed"),
        ("reference", '"t_read": "40us"'),
    ],
)
def test_an_opening_command_works(command, name, says):
    for line in opening(ROOT / f"docs/{name}.md")[1].splitlines():
        status, output, errors = command(*shlex.split(line)[1:])
        assert (status, errors) == (0, "")
    assert says in output


def test_the_ftl_page_opens_with_a_tenfold_fall(command):
    fresh, steady = (
        json.loads(command(*shlex.split(line)[1:], "--json")[1])
        for line in opening(ROOT / "docs/ftl.md")[1].splitlines()
    )
    assert 8 < steady["waf"] < 9
    assert fresh["iops"] / steady["iops"] == pytest.approx(10, rel=0.2)


def test_the_summary_that_is_explained_is_the_one_printed(command):
    page = (ROOT / "docs/drives.md").read_text()
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1].splitlines()
    assert set(shown) <= set(command("run")[1].splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_glossary_has_each_term_that_a_page_sets_in_bold(page):
    glossary = (ROOT / "docs/glossary.md").read_text().lower()
    terms = re.findall(r"\*\*([a-z]+(?: [a-z]+){0,2})\*\*", page.read_text())
    assert [t for t in terms if t.removesuffix("s") not in glossary] == []


def test_the_readmes_picture_shows_what_it_says():
    history = runpy.run_path(ROOT / "configs/python/write_cliff.py")["history"]
    paced, unpaced = history("credit"), history("none")
    assert paced["iops"][0] / paced["iops"][-2] == pytest.approx(10, rel=0.2)
    assert max(paced["max_us"]) < 2000
    assert max(filter(None, unpaced["max_us"])) > 2e6


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in readme] == []


def test_the_bare_command_lists_the_others(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        command()
    assert "sweep" in capsys.readouterr().err
