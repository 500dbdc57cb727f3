# The representations that `reprkit compare` tries when it is given none.
representations:
  - count
  - binary
  - tfidf
  - bm25
  - stems
  - bigrams
  - char-ngrams
  - tw-idf
  - lsa
