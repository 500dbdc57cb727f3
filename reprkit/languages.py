"""Languages: their English names and ISO 639 codes, and which one a corpus is written in."""

import functools
import random
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from reprkit.errors import ConfigError, suggest

# English name, two-letter code, other spellings.
_LANGUAGES = """
    afrikaans af afr, albanian sq sqi alb, amharic am amh, arabic ar ara, armenian hy hye arm,
    asturian ast, azerbaijani az aze, basque eu eus baq, belarusian be bel, bengali bn ben,
    bosnian bs bos, bulgarian bg bul, burmese my mya bur, catalan ca cat, cebuano ceb,
    chichewa ny nya, chinese zh zho chi, corsican co cos, croatian hr hrv, czech cs ces cze,
    danish da dan, dutch nl nld dut, english en eng porter, esperanto eo epo, estonian et est,
    finnish fi fin, french fr fra fre, frisian fy fry, gaelic gd gla, galician gl glg,
    georgian ka kat geo, german de deu ger, greek el ell gre, gujarati gu guj, haitian ht hat,
    hausa ha hau, hawaiian haw, hebrew he heb iw, hindi hi hin, hmong hmn, hungarian hu hun,
    icelandic is isl ice, igbo ig ibo, indonesian id ind, irish ga gle, italian it ita,
    japanese ja jpn, javanese jv jav, kannada kn kan, kazakh kk kaz, khmer km khm, korean ko kor,
    kurdish ku kur, kyrgyz ky kir, lao lo, latin la lat, latvian lv lav, lithuanian lt lit,
    luxembourgish lb ltz, macedonian mk mkd mac, malagasy mg mlg, malay ms msa may,
    malayalam ml mal, maltese mt mlt, manx gv glv, maori mi mri, marathi mr mar, mongolian mn mon,
    nepali ne nep, norwegian no nor nb nob, nynorsk nn nno, pashto ps pus, persian fa fas per,
    polish pl pol, portuguese pt por, punjabi pa pan, romanian ro ron rum, russian ru rus,
    sami se sme, samoan sm smo, serbian sr srp, sesotho st sot, shona sn sna, sindhi sd snd,
    sinhala si sin, slovak sk slk slo, slovenian sl slv, somali so som, spanish es spa,
    sundanese su sun, swahili sw swa, swedish sv swe, tagalog tl tgl fil, tajik tg tgk,
    tamil ta tam, telugu te tel, thai th tha, turkish tr tur, ukrainian uk ukr, urdu ur urd,
    uzbek uz uzb, vietnamese vi vie, welsh cy cym wel, xhosa xh xho, yiddish yi yid,
    yoruba yo yor, zulu zu zul
"""
_ROWS = [row.split() for row in _LANGUAGES.split(",")]
_NAMES = {spelling: row[0] for row in _ROWS for spelling in row}
CODES = {row[0]: row[1] for row in _ROWS}
"""The shortest ISO 639 code of each language, by its English name."""

_SAMPLE = 100  # texts
_PASSAGE = 600  # characters
_SHORT = 50  # characters, below which a text says too little alone
_FEWEST_BYTES = 30  # of letters
_SURE, _MOST = 0.5, 0.6  # the probability that a vote needs, and the share that a language does
_NO_PROSE = re.compile(r"<[^<>]*>|\S*(?:://|@)\S*")  # tags, links and handles


def language_name(language: str, supported: Collection[str] = CODES) -> str:
    """The English name of a language given as `German`, `de`, `deu` or `de-AT`.

    Raises a `ConfigError` unless that name is among the `supported` ones.
    """
    spelling = language.strip().lower()
    name = spelling if spelling in supported else _NAMES.get(re.split("[-_]", spelling)[0])
    if name is None:
        raise ConfigError(f"unknown language '{language}'. {suggest(language, supported)}")
    if name not in supported:
        known = ", ".join(sorted(supported))
        raise ConfigError(f"the language {name} is not supported. These are: {known}.")
    return name


def find_language(texts: Sequence[str]) -> str | None:
    """The English name of the texts' language, or None if they are mixed or too short to tell.

    py3langid reads the start of each text of a seeded sample, and must mostly find one language.
    """
    rows = random.Random(0).sample(range(len(texts)), min(len(texts), _SAMPLE))
    starts = [_NO_PROSE.sub(" ", texts[row][: 3 * _PASSAGE]).strip()[:_PASSAGE] for row in rows]
    passages = [text for text in starts if len(text) >= _SHORT]
    passages += textwrap.wrap(" ".join(text for text in starts if len(text) < _SHORT), _PASSAGE)
    votes: Counter[str] = Counter()
    for passage in passages:
        if len("".join(filter(str.isalpha, passage)).encode()) >= _FEWEST_BYTES:
            code, confidence = _identifier().classify(passage)
            votes[code] += len(passage) * (confidence >= _SURE)
    needed = _MOST * sum(map(len, passages))
    return next((_NAMES.get(code) for code, size in votes.items() if size >= needed), None)


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Without dialects and old forms, which would split the vote of a language.
    identifier.set_languages([code for code in identifier.labels if code in _NAMES])
    return identifier
