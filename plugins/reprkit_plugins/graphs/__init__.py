"""Graph-of-words: from tokens to graphs, and from graphs to features and keywords.

graph_of_words.py builds the graphs, with the loops in windows.py. measures.py scores their nodes.
centrality.py, tw_idf.py, tw_icw.py, edges.py and keywords.py hold the steps that follow.
"""
