# A sweep for the highest accuracy, with pretrained encoders: `reprkit compare CORPUS -c best`.
# It needs: pip install 'reprkit[transformer]'. The encoders are downloaded on first use, and one
# that has no ONNX file is exported once, by the extra `torch`.
steps:
  - $kind
matrix:
  kind:
    terms: $terms
    meaning: $encoder
    hybrid:
      union:
        terms: [$terms]
        meaning: {steps: [$encoder], weight: $share}
  terms:
    mixed:
      - lowercase
      - tokenize: {sentences: false}
      - union:
          words: [{ngrams: {max: 2}}, {count: {min_df: 2}}, $weight]
          letters: [{char_ngrams: {min: 2, max: 5}}, {count: {min_df: 2}}, $weight]
  weight:
    idf: [{tfidf: {tf: sublinear}}]  # it needs no classes, and so suits any task
    idf-entropy: [{tfidf: {tf: sublinear, norm: none}}, class_entropy, normalize]
    bayes: [binary, nb_ratio, normalize]
  encoder:
    fast: &fast
      transformer: &settings  # a MiniLM for the corpus's language
        per: document
        precision: int8
        max_length: 256
        long: truncate  # to bound the time; the terms still read the whole of a document
    deep: &deep
      transformer:
        <<: *settings
        symmetric: true
        model:
          english: intfloat/e5-small-v2
          other: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    both:
      union: {fast: [*fast], deep: [*deep]}
  share: [0.5, 1]
