# A sweep for the highest accuracy on labelled text: `reprkit compare CORPUS -c thorough`.
steps:
  - lowercase
  - tokenize: {sentences: false}
  - $terms
matrix:
  terms:
    baseline: [count, tfidf]  # it has no $weight, so it runs once
    words: [count, $weight]
    pairs: [{ngrams: {max: 2}}, count, $weight]
    mixed:
      union:  # the two branches weigh the same; single precision saves a third of the memory
        words: [{ngrams: {max: 2}}, {count: {min_df: 2}}, $weight, cast]
        letters: [{char_ngrams: {min: 2, max: 5}}, {count: {min_df: 2}}, $weight, cast]
  weight:  # all but the first learn from the labels which terms tell the classes apart
    idf: [{tfidf: {tf: sublinear}}]
    idf-entropy: [{tfidf: {tf: sublinear, norm: none}}, class_entropy, normalize]
    entropy: [{tfidf: {tf: sublinear, idf: none, norm: none}}, class_entropy, normalize]
    bayes: [binary, nb_ratio, normalize]
