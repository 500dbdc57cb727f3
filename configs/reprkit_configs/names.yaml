# For matching names and products: TF-IDF on runs of three characters, which forgives typos.
steps:
  - lowercase
  - strip_accents
  # Punctuation goes without leaving a gap, so that I.B.M. finds IBM and Wal-Mart finds Walmart.
  - replace: {pattern: '[!-/:-@\[-`{-~´·ʼ‐-‧]'}
  # So do the gaps between single letters, as in I B M or H & M.
  - replace: {pattern: '\b([a-z]) +(?=[a-z]\b)', by: '\1'}
  - tokenize
  - char_ngrams: {min: 3, max: 3}
  - count
  - tfidf: {tf: sublinear}
