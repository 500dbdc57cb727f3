import random
from itertools import groupby, pairwise

import networkx as nx
import pytest

from reprkit import Pipeline


def phrases(*texts):
    return list(Pipeline("keyphrases").transform(list(texts)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The T-cell growth is driven by IL-6, not by R&D.", "T-cell growth|driven|IL-6|R&D"),
        ("C++ and TCP/IP and/or Alzheimer’s disease", "C++|TCP/IP|Alzheimer's disease"),
        ("It's what the WHO told IT, and who told it", "WHO|IT"),
        ("WHO IS THE MAN THAT DID IT", "MAN"),
        ("We don't think they've won 1,200 or 3.5 (2019-2020) at Apple's", "think|won|Apple"),
        ("Tea at https://a.org/x-y?b=c or www.b.com, me@c.org, @you, d.com/e/f", "Tea"),
        ("Solar power. SOLAR POWER! And solar power", "Solar power"),
        ("the \ufb01nal Kranken\u00adhaus", "final Krankenhaus"),
        ("北京大学，绿茶。", "北京大学|绿茶"),
        ("", ""),
        ("the, 12", ""),
    ],
)
def test_phrases_are_spelled_as_the_text_spells_them(text, expected):
    assert sorted(phrases(text)[0]) == sorted(filter(None, expected.split("|")))


def test_a_long_run_is_cut_and_comes_last():
    assert phrases("red green blue pink gray teal, tea") == [
        ["tea", "red green blue pink", "gray teal"]
    ]


def test_a_document_gets_the_phrases_that_it_gets_alone(mixed_texts):
    assert phrases(*mixed_texts[:40]) == [phrases(text)[0] for text in mixed_texts[:40]]


def test_the_ranking_is_that_of_summed_pagerank():
    rng = random.Random(0)
    steps = [{"keyphrases": {"top": 5, "max_words": 32, "decay": 0.5}}]
    documents = [rng.choices("abcdefgh,,,", k=rng.randrange(30)) for _ in range(100)]
    found = Pipeline({"steps": steps}).transform(list(map(" ".join, documents)))
    for words, best in zip(documents, found, strict=True):
        runs = [list(run) for is_word, run in groupby(words, str.isalpha) if is_word]
        graph = nx.Graph((a, b) for run in runs for a, b in pairwise(run) if a != b)
        graph.add_nodes_from(filter(str.isalpha, words))
        ranks, scores, place = nx.pagerank(graph), {}, 1
        for run in runs:
            scores.setdefault(" ".join(run), sum(map(ranks.get, run)) / place**0.5)
            place += len(run)
        assert [scores[one] for one in best] == pytest.approx(sorted(scores.values())[::-1][:5])
