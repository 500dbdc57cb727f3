import pytest

from reprkit import ConfigError
from reprkit.languages import find_language, language_name

TEXTS = {
    "french": "Les chevaux mangeaient dans le pré pendant que le fermier réparait la barrière.",
    "english": "The horses were grazing in the meadow while the farmer mended the old gate.",
    "japanese": "農夫が古い門を直している間、馬は牧草地で草を食べていました。",
    "hebrew": "הסוסים אכלו עשב באחו בזמן שהאיכר תיקן את השער הישן של החווה.",
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_language_is_found_among_links_and_empty_texts(name):
    noisy = f"<a href='https://example.org/the/news/of/the/world'>{TEXTS[name]}</a> @the_news"
    assert find_language([TEXTS[name]]) == find_language(["", noisy] * 499) == name


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["", " "],
        ["red fox"],
        ["12 345 " * 99],
        [TEXTS["french"]] * 40 + [TEXTS["english"]] * 40,
    ],
)
def test_no_language_is_guessed(texts):
    assert find_language(texts) is None


def test_a_language_has_many_spellings():
    assert {language_name(one) for one in ["German", "de", "deu", "de-AT", " DE_ch"]} == {"german"}
    with pytest.raises(ConfigError, match="german is not supported"):
        language_name("de", ["french"])
