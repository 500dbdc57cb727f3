"""scikit-learn's usual text classifier. As a script, it labels the corpus in the working folder."""

import csv
import pickle
from pathlib import Path

from benchmarks.corpora import CORPUS_FILE, read_rows

MODEL, OUTPUT = Path("classifier.pickle"), Path("theirs.csv")


def fitted_classifier(texts, labels):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(), LinearSVC()).fit(texts, labels)


def main():
    rows = list(read_rows(CORPUS_FILE))
    predictions = pickle.loads(MODEL.read_bytes()).predict([row["text"] for row in rows])
    with OUTPUT.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*rows[0], "prediction"])
        writer.writerows([*row.values(), own] for row, own in zip(rows, predictions, strict=True))


if __name__ == "__main__":
    main()
