# Each document's keywords, best first: the words at the heart of its graph-of-words.
steps:
  - lowercase
  - tokenize
  - replace: {pattern: '^[\d.,]+$', by: ''}  # numbers
  - stopwords: {keep_negations: false}  # add `language: french`
  - stopwords: {words: [also, may, might, must, however, thus]}  # of use only to a classifier
  - graph_of_words: {window: 3, directed: false}
  - keywords: {method: core_rank}  # or main_core or textrank; {top: 10} keeps the best ten
