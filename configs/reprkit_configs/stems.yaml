# What a search engine does: no stop words, stems for words, and BM25.
# A comparison uses the corpus's language. Elsewhere it is English, unless you add `language`.
steps: [lowercase, tokenize, stopwords, stem, count, bm25]
