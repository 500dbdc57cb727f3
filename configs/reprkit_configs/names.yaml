# For matching names and products: TF-IDF on runs of three characters, which forgives typos.
steps:
  - lowercase
  - strip_accents
  # Punctuation goes without leaving a gap, so that I.B.M. finds IBM and Wal-Mart finds Walmart.
  - replace: {pattern: '[!-/:-@\[-`{-~´·ʼ‐-‧]'}
  - tokenize
  - char_ngrams: {min: 3, max: 3}
  - count
  - tfidf: {tf: sublinear}
