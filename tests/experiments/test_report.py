"""The report in a real browser. It needs Chromium or Chrome on the PATH."""

import os
import shutil

import pytest

from reprkit import Corpus, compare
from reprkit.experiments.report import insights, mistakes

LABELS = {"art": "कला", "law": "法律", "sea": "</script><img src=x onerror=alert(1)>"}
SWEEP = {
    "name": "sweep",
    "steps": ["char_ngrams", {"count": {"max_features": "$size"}}, "$weight"],
    "matrix": {"size": [8, 500], "weight": ["binary", "tfidf"]},
}


@pytest.fixture
def result(topics, tmp_path):
    texts = [f"{text} <b>मुझे</b> 茶" for text in topics.texts]
    return compare(
        Corpus(texts, labels=list(map(LABELS.get, topics.labels))), SWEEP, output=tmp_path
    )


@pytest.fixture
def page(result, tmp_path):
    names = "chromium", "chromium-browser", "google-chrome"
    browser = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not browser:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=browser).new_page(), []
        for kind in "console", "pageerror", "dialog", "request":
            page.on(kind, lambda event: events.append(event))
        page.goto((tmp_path / "report.html").as_uri())
        yield page
        assert len(events) == 1  # the request for the page itself


def test_the_page_sorts_tells_of_a_point_and_fits_a_phone(page, result):
    def column(number):
        return page.locator(f"#classes tbody td:nth-child({number})").all_inner_texts()

    assert set(column(1)) == set(LABELS.values())
    worst_first = list(map(float, column(5)))
    assert worst_first == sorted(worst_first)
    for _ in range(2):
        page.locator("#classes th button", has_text="F1").click()
    assert list(map(float, column(5))) == worst_first[::-1]

    page.locator("#map use").last.hover(force=True)
    label, _, text = page.locator("#tip").inner_text().partition(": ")
    assert result.plan.labels[result.plan.texts.index(text)] == label
    assert page.locator("img, blockquote b").count() == 0
    assert "␣" in page.locator("#example").inner_text().partition("of a word")[2]
    assert "max_features: 500" in page.locator("#winner").inner_text()

    page.set_viewport_size({"width": 390, "height": 800})
    size = page.evaluate("[document.documentElement.scrollWidth, document.body.scrollHeight]")
    assert size[0] == 390
    assert size[1] < 10_000


def test_the_mistakes_add_up_and_the_sweeps_effects_are_its_differences(result):
    found, best = mistakes.find(result), result.entries[0]
    assert [sum(row) for row in found.grid] == [one.size for one in found.classes] == [80] * 3
    assert sum(one.size for one in found.confusions) == found.total
    assert found.total == round(240 * (1 - best.cv["accuracy"].mean))
    size, _ = insights.effects(result)
    total = {value: sum(e.cv["accuracy"].mean for e in own) for value, own in size.entries.items()}
    assert size.gains[500] == pytest.approx((total[500] - total[8]) / 2) == -size.gains[8]
