# An experiment for `reprkit run demo`: which package of Python does a docstring come from?
corpus: python-docstrings  # or a path, or {path: news.csv, text: body, label: topic}
representations:
  - standard  # a bundled name or a YAML path; this one is itself a list
  - name: damped  # or a config in place, which may be a sweep
    steps: [lowercase, tokenize, count, {tfidf: {tf: $tf}}]
    matrix: {tf: [sublinear, augmented]}
task: {classification: {classifier: svm}}
folds: 10
seed: 0
