"""python -m benchmarks.graph_accuracy CORPORA: the scores in docs/graph-of-words.md."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.svm import LinearSVC

import reprkit
from benchmarks.corpora import Corpus, read_rows
from benchmarks.ours import SPLIT

GOWPY = [
    {"graph_of_words": {"window": 1, "directed": False}},
    {"centrality": {"measure": "degree", "min_df": 5, "max_df": 0.85}},
    "tfidf",
]
UNDIRECTED = {"graph_of_words": {"directed": False}}
FEATURES = {
    "count, tfidf": ["count", "tfidf"],
    "centrality, tw_idf": [UNDIRECTED, "centrality", "tw_idf", "normalize"],
    "tw_icw": [UNDIRECTED, "tw_icw", "normalize"],
    "tw_icw_lw": [UNDIRECTED, "tw_icw_lw", "normalize"],
    "edges, tfidf": [UNDIRECTED, {"edges": {"min_df": 2}}, "tfidf"],
}


def rows_of(corpora, name):
    """The rows to choose and train on, and the test rows."""
    rows = list(read_rows(Corpus(name).file(corpora)))
    return [r for r in rows if r["split"] != "test"], [r for r in rows if r["split"] == "test"]


def column(rows, key):
    return [row[key] for row in rows]


def classified(steps, train, test, **options):
    """How many test documents get the right label."""
    pipeline, labels = reprkit.Pipeline({"steps": [SPLIT, *steps]}), column(train, "label")
    X = pipeline.fit_transform(column(train, "text"), labels)
    model = LinearSVC(random_state=0, **options).fit(X, labels)
    found = model.predict(pipeline.transform(column(test, "text")))
    return int(np.sum(found == column(test, "label")))


def keyword_f1(steps, rows):
    """The mean over documents. The words of the key phrases are compared as sets of stems."""
    stems = reprkit.Pipeline({"steps": ["lowercase", "tokenize", "stem"]})
    gold = stems.transform([" ; ".join(phrases) for phrases in column(rows, "keywords")])
    found = reprkit.Pipeline({"steps": steps}).transform(column(rows, "text"))
    pairs = zip(map(set, found), map(set, gold), strict=True)
    return 100 * np.mean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs])


def keywords(corpora):
    train, test = rows_of(corpora, "hulth2003")
    *cleaning, graph, ranking = reprkit.Pipeline("keywords").resolved_config()["steps"]
    words = [*cleaning, "stem"]
    print("\n| Keywords, hulth2003 | Chosen on train and dev | Test F1 |\n|---|---|--:|")
    print(f"| every word that is left | | {keyword_f1(words, test):.1f} |")
    print(f"| the `keywords` config | | {keyword_f1([*words, graph, ranking], test):.1f} |")
    for method in ["textrank", "core_rank", "main_core"]:
        tops = [None] if method == "main_core" else [0.33, 0.5]
        candidates = {
            f"window: {window}, weighted: {str(weighted).lower()}" + f", top: {top}" * bool(top): [
                *words,
                {"graph_of_words": {"window": window, "directed": False}},
                {"keywords": {"method": method, "weighted": weighted, "top": top}},
            ]
            for window, weighted, top in product([1, 2, 3, 5, 8, 13], [False, True], tops)
        }
        best, steps = max(candidates.items(), key=lambda item: keyword_f1(item[1], train))
        print(f"| {method} | {best} | {keyword_f1(steps, test):.1f} |")


def run(corpora: Path):
    splits = {name: rows_of(corpora, name) for name in ["r8-stemmed", "webkb"]}
    train, test = splits["r8-stemmed"]
    right = classified(GOWPY, train, test, class_weight="balanced")
    print(f"\nr8-stemmed as in gowpy: {right:,} of {len(test):,}, {right / len(test):.2%}.")
    print(f"\n| Test accuracy | {' | '.join(splits)} |\n|---|--:|--:|")
    for name, steps in FEATURES.items():
        scores = [100 * classified(steps, a, b) / len(b) for a, b in splits.values()]
        print(f"| {name} | {' | '.join(f'{score:.2f}' for score in scores)} |")
    keywords(corpora)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
