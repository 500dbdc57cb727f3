# For search: BM25 finds the query's own words, and a pretrained network finds its meaning.
# It needs: pip install 'reprkit[transformer]'
steps:
  - union:
      words: [lowercase, tokenize, stopwords, stem, count, bm25]
      meaning: [{transformer: {per: document}}]
