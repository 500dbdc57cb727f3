"""Which terms the steps before a vocabulary can give it.

A term that the steps would change may still come out of them, as the stem `agre` or a `NUM` from
`replace` does. So the proof that one cannot goes back through the steps, and gives up at any step
of which nothing is known.
"""

import logging
from collections.abc import Iterator, Sequence

from reprkit import ConfigError, Step, Texts, Tokens, Upstream
from reprkit_plugins.cleaning.accents import StripAccents
from reprkit_plugins.cleaning.html import StripHtml
from reprkit_plugins.cleaning.lowercase import Lowercase
from reprkit_plugins.cleaning.replace import Replace
from reprkit_plugins.graphs.graph_of_words import GraphOfWords
from reprkit_plugins.tokenizing.tokenize import Tokenize
from reprkit_plugins.words.char_ngrams import CharNgrams
from reprkit_plugins.words.distinct import Distinct
from reprkit_plugins.words.lemmatize import Lemmatize
from reprkit_plugins.words.ngrams import Ngrams
from reprkit_plugins.words.stem import Stem
from reprkit_plugins.words.stopwords import Stopwords

_BY_DICTIONARY = "\u0e00"  # from Thai on, where ICU cuts may depend on the neighbouring words


def check_reachable(terms: list[str], upstream: Upstream) -> None:
    """Refuse terms that can never match, and warn of a list that seems not to be stemmed."""
    if dead := dict(reversed(list(_unreachable(terms, upstream.steps)))):
        first = next(term for term in terms if term in dead)
        more = f" So it is with {len(dead) - 1:,} more of its terms." if len(dead) > 1 else ""
        raise ConfigError(
            f"'{first}' in the vocabulary can never match: {dead[first]}. Or keep its empty "
            f"column with exact: true.{more}"
        )
    if upstream.steps and isinstance(last := upstream.steps[-1], Stem | Lemmatize):
        made = zip(terms, last.transform(Tokens.from_lists([t] for t in terms)), strict=True)
        changed = [(term, word) for term, words in made for word in words if word != term]
        if 5 * len(changed) > len(terms):  # far more than of the stems that a corpus gives
            logging.getLogger("reprkit").warning(
                f"{len(changed):,} terms of the vocabulary will not match their own words, as "
                f"'{changed[0][0]}' arrives as '{changed[0][1]}'. List them as they arrive."
            )


def _unreachable(terms: list[str], steps: Sequence[Step]) -> Iterator[tuple[str, str]]:
    """Terms that no text can give, each with the cause and the remedy."""
    parts = [(term, term) for term in terms]  # each with a token that it needs
    exact = True  # or else later steps have changed the tokens, but put no new letters in them
    for step in reversed(steps):
        words, kind = [word for _, word in parts], type(step)
        if type(step) is Ngrams:
            yield from _of_other_sizes(parts, step, steps)
            parts = [(term, word) for term, words in parts for word in words.split(" ")]
        elif type(step) is Lowercase or (type(step) is StripAccents and step.rule == "scripts"):
            name = "lowercase" if kind is Lowercase else "strip_accents"
            for (term, word), made in zip(parts, step.transform(Texts(words)), strict=True):
                if made != word:
                    yield term, f"{name} makes it '{made}'. List it so, or leave out {name}"
            exact = False
        elif type(step) is Stopwords:
            kept = step.transform(Tokens.from_lists([word] for word in words))
            for (term, word), left in zip(parts, kept, strict=True):
                if exact and not left and not step.kept_expressions_:
                    yield term, f"stopwords drops '{word}'. Give that step keep: [{word}]"
        elif type(step) is Tokenize:
            yield from _never_cut(parts, step, exact)
        elif kind is Stem:
            exact = False
        elif kind is CharNgrams:
            parts, exact = [(term, word.strip(" ")) for term, word in parts], False
        elif kind not in (Distinct, GraphOfWords):
            return


def _of_other_sizes(
    parts: list[tuple[str, str]], step: Ngrams, steps: Sequence[Step]
) -> Iterator[tuple[str, str]]:
    before = steps[: steps.index(step)]
    spaceless = all(_adds_no_space(one) for one in before)
    for term, words in parts:
        size = words.count(" ") + 1
        if size < step.min or (size > step.max and spaceless):
            yield term, f"ngrams gives {step.min} to {step.max} words. Let it give {size}"


def _adds_no_space(step: Step) -> bool:
    if type(step) is Tokenize:
        return step.pattern is None
    return type(step) in (Lowercase, StripHtml, Stopwords, Stem, Distinct)


def _never_cut(
    parts: list[tuple[str, str]], step: Tokenize, exact: bool
) -> Iterator[tuple[str, str]]:
    if step.pattern is not None:
        return
    # An elided word and 's are tokens only beside another.
    texts = [f"{word} {word}a a{word}" if "'" in word else word for _, word in parts]
    for (term, word), tokens in zip(parts, step.transform(Texts(texts)), strict=True):
        if word in tokens or max(word, default="") >= _BY_DICTIONARY or not word.isprintable():
            continue
        if " " in word.strip() and word.replace(" ", "").isalnum():
            yield term, f"it has several words. Add ngrams: {{max: {word.count(' ') + 1}}}"
        elif exact and word[:1].isascii() and word[-1:].isascii():
            (pieces,) = step.transform(Texts([word]))
            cause = f"cuts it into {pieces}" if pieces else "drops it"
            yield term, f"tokenize {cause}. Give that step rule: whitespace, or a pattern"


def droppers(steps: Sequence[Step]) -> list[str]:
    """In words, how each step that can leave a text without tokens would do so."""
    causes = []
    for step in steps:
        if isinstance(step, Tokenize) and step.pattern is not None:
            causes.append(f"the pattern of tokenize, '{step.pattern}', matches nothing")
        elif isinstance(step, Tokenize) and step.rule == "sklearn":
            causes.append("tokenize finds no word of two letters, which rule: sklearn needs")
        elif isinstance(step, Replace) and not step.by.strip():
            causes.append(f"replace removes every word, as a match of '{step.pattern}'")
        elif isinstance(step, StripAccents) and step.rule == "ascii":
            causes.append("strip_accents removes every letter, as none is ASCII")
        elif isinstance(step, Stopwords):
            causes.append("stopwords drops every word")
        elif isinstance(step, Ngrams) and step.min > 1:
            causes.append(f"no sentence has the {step.min} words that ngrams needs")
        elif isinstance(step, CharNgrams) and not step.pad:
            causes.append(f"no word has the {step.min} characters that char_ngrams needs")
    return causes
