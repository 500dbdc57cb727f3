"""A vector for each token, trained, loaded or in context, and one for each document.

The steps are in word2vec.py, glove.py, vectors.py, transformer.py and pool.py. The first three
build on word_table.py.
"""
