# What `reprkit cluster` groups documents by: LSA without stop words, in the corpus's language.
steps:
  - lowercase
  - tokenize
  - stopwords
  - count
  - tfidf: {tf: sublinear}
  - svd: {dim: 50}
  - normalize
