# A vector for each sense of a word, such as bank|NOUN, and their mean for each document.
# It needs: pip install 'reprkit[spacy]' && python -m spacy download en_core_web_sm
steps:
  - spacy:
      model: en_core_web_sm
      entities: true  # a name is one token, such as new_york|GPE
  - word2vec:
      dim: 100
      min_count: 1  # so that a small corpus works; on a large one, the default of 5 is better
      epochs: 20  # a large corpus needs fewer
  - pool
