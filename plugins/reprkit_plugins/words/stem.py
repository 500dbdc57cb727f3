from typing import ClassVar

import Stemmer

from reprkit import Step, Strings, Tokens, hookimpl
from reprkit.languages import language_name


class Stem(Step):
    """Cut each word to its stem, with Snowball. The stemmers expect lowercase words."""

    libraries: ClassVar[tuple[str, ...]] = ("PyStemmer",)

    language: str = "english"
    """An English name or an ISO code, or `porter` for Porter's original stemmer. If it is not
    given, the chain's language comes first."""

    def check(self) -> None:
        language_name(self.language, Stemmer.algorithms())

    def transform(self, tokens: Tokens) -> Tokens:
        # A stemmer is neither thread-safe nor picklable, and distinct words need no cache.
        stemmer = Stemmer.Stemmer(language_name(self.language, Stemmer.algorithms()), 0)

        def stems(types: Strings) -> list[str]:
            found: list[str] = stemmer.stemWords(words := types.tolist())
            return found if all(found) else [a or b for a, b in zip(found, words, strict=True)]

        return tokens.map_strings(stems)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"stem": Stem}
