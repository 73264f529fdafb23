"""The page as a browser shows it. Screenshots are left in pytest's folder."""

import json

import pytest
from small_drives import small

from gemflash import Job
from gemflash.report import Report
from gemflash.studies.sweep import Failure, Results

HOSTILE = (
    "<img src=x onerror=window.hit=1>",
    "</script><script>window.hit=1</script>",
    '"><a href="x">b</a>&lt;%{x}',
    "' onmouseover='window.hit=1' $x^2$ <!--",
)
MARKS = """[...document.querySelectorAll('.chart')].map(chart =>
    chart.querySelectorAll('.js-line, .point, .hm image').length)"""
TEXTS = "[...document.querySelectorAll('{}')].map(one => one.textContent)"


@pytest.fixture(scope="module")
def result():
    drive = small({"geometry.channels": 2, "geometry.ways": 2})
    return drive.run(Job(rw="randrw", bs="4k", iodepth=8, requests=4000))


def shown(browser, report, folder, width=1280):
    report.save(folder / "page.html")
    browser.open(folder / "page.html", width)
    browser.screenshot(folder / f"page-{width}.png")
    assert browser.complaints() == []
    assert browser.requests() == []
    assert browser.ask("document.documentElement.scrollWidth") <= width
    marks = browser.ask(MARKS)
    assert marks
    assert all(marks)
    return len(marks)


def test_the_checks_see_a_fault(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<img src=x><script>no.such</script>")
    browser.open(tmp_path / "bad.html")
    assert browser.requests() == [(tmp_path / "x").as_uri()]
    assert "no is not defined" in json.dumps(browser.complaints())


@pytest.mark.parametrize("width", [1280, 360])
def test_a_run_is_drawn_offline(browser, result, tmp_path, width):
    assert shown(browser, Report(result), tmp_path, width) == 16
    assert browser.ask(TEXTS.format("h2")) == [
        *("Bottleneck", "Latency", "The slowest 1%", "Over time"),
        *("Utilisation", "Wear", "Energy", "Settings"),
    ]
    findings = browser.ask(TEXTS.format(".finding"))
    assert findings[0] == result.bottleneck.sentence
    outside = "document.querySelectorAll('a[href]:not([href^=\"#\"])').length"
    assert browser.ask(outside) == 0


def test_names_stay_text(browser, result, tmp_path):
    documents = []
    for number, name in enumerate(HOSTILE):
        document = result.to_dict()
        document["point"] = {HOSTILE[0]: name, "b": HOSTILE[number % 2]}
        document["cost"] = number
        document["warnings"] = [name]
        document["workload"]["parts"][0]["name"] = name
        document["bottleneck"]["sentence"] = name
        for field in "breakdown_us", "tail_breakdown_us", "utilisation":
            document[field][HOSTILE[0]] = 0.5
        document["drive"][name] = {name: name}
        documents.append(document)
    failure = Failure({HOSTILE[1]: HOSTILE[2]}, HOSTILE[1])
    report = Report(
        Results(documents, [failure]),
        result,
        names=HOSTILE[:2],
        title=HOSTILE[1],
        where={HOSTILE[0]: HOSTILE[2]},
    )
    shown(browser, report, tmp_path, 360)
    browser.ask(
        "for (const chart of document.querySelectorAll('.chart'))"
        "  if (chart.data[0].type == 'scatter')"
        "    Plotly.Fx.hover(chart, [{curveNumber: 0, pointNumber: 0}])"
    )
    assert browser.ask("window.hit") is None
    assert browser.ask("document.title") == HOSTILE[1]
    made = (
        "document.querySelectorAll('img, main a[href], svg a, script').length"
    )
    assert browser.ask(made) == 2
    assert set(HOSTILE) <= set(browser.ask(TEXTS.format(".xtick text")))
    assert HOSTILE[1] in browser.ask(TEXTS.format(".annotation-text"))
    assert HOSTILE[0] in browser.ask(TEXTS.format(".xtitle"))
    assert f"{HOSTILE[0]} " in browser.ask(TEXTS.format(".ytick text"))
    assert any(
        HOSTILE[0][:20] in t for t in browser.ask(TEXTS.format(".hovertext"))
    )
    assert HOSTILE[1] in browser.ask(TEXTS.format("pre"))
    assert browser.complaints() == browser.requests() == []
