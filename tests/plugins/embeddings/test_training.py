import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import reprkit
from reprkit import ConfigError, InputError, Pipeline, Strings, Tokens
from reprkit.arrays import aligned_rows
from reprkit.testing import check_step
from reprkit.vectors import WordVectors
from reprkit_plugins.embeddings import negative_sampling
from reprkit_plugins.embeddings.rows import GROUP
from reprkit_plugins.embeddings.subwords import hash_subwords

TOPICS = [
    ["apple", "mango", "peach", "grape", "lemon", "berry"],
    ["truck", "wagon", "lorry", "coach", "ferry", "cycle"],
    ["tiger", "zebra", "moose", "hyena", "sloth", "bison"],
]
TRAINERS = [
    ("word2vec", {"sample": 0}),
    ("word2vec", {"sample": 0, "algorithm": "cbow"}),
    ("fasttext", {"sample": 0}),
    ("fasttext", {"sample": 0, "algorithm": "cbow"}),
    ("glove", {"epochs": 100}),
]


def sentences(count):
    """Each is about one topic, with a stray word: GloVe learns nothing from a count of zero."""
    random = np.random.default_rng(0)
    drawn = (
        random.choice(TOPICS[row % 3] * 20 + np.ravel(TOPICS).tolist(), 8) for row in range(count)
    )
    return [" ".join(words).capitalize() + "." for words in drawn]


def fitted(name, parameters, texts, **options):
    steps = ["lowercase", "tokenize", {name: {"dim": 20} | parameters}, "pool"]
    return Pipeline({"steps": steps}, **options).fit(texts)


def assert_topics_are_found(pipeline):
    vectors = WordVectors(pipeline)
    for topic in TOPICS:
        for word in topic:
            assert {word, *dict(vectors.nearest(word, top=5))} == set(topic)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("name", "parameters"), TRAINERS)
def test_words_of_one_topic_end_up_together(name, parameters, threads):
    assert_topics_are_found(fitted(name, parameters | {"threads": threads}, sentences(900)))


@pytest.mark.parametrize(("name", "parameters"), TRAINERS)
def test_the_seed_alone_decides_the_vectors(name, parameters, mixed_texts):
    def vectors(seed, **options):
        return fitted(name, parameters | {"seed": seed}, mixed_texts, **options).steps[2].vectors_

    assert np.array_equal(vectors(3, threads=1), vectors(3, threads=2, shard_size=200))
    assert not np.allclose(vectors(3), vectors(4))


@pytest.mark.parametrize(("name", "parameters"), TRAINERS[::2])
def test_the_end_of_a_long_document_is_trained_on(name, parameters):
    text = "filler " * 70_000 + " ".join(sentences(900))
    assert_topics_are_found(fitted(name, parameters, [text]))


@pytest.mark.parametrize("name", ["word2vec", "fasttext", "glove"])
def test_a_window_stops_at_the_end_of_a_sentence(name):
    texts, parameters = ["Yes. No. Maybe."] * 200, {} if name == "glove" else {"sample": 0}
    short, long = (fitted(name, parameters | {"epochs": n}, texts).steps[2] for n in (1, 9))
    assert np.array_equal(short.vectors_, long.vectors_)


@pytest.mark.parametrize("name", ["word2vec", "fasttext", "glove"])
def test_a_tiny_corpus_names_min_count_and_suits_the_bundled_config(name, tmp_path):
    texts = ["The soup was hot.", "The train was late.", ""]
    with pytest.raises(InputError, match=f"'{name}'.*min_count: 5"):
        fitted(name, {}, texts)
    pipeline = Pipeline(name)
    X = pipeline.fit_transform(texts)
    assert (X.shape, X.dtype, X.any(axis=1).tolist()) == ((3, 100), np.float32, [True, True, False])
    pipeline.save(tmp_path / "model")
    loaded, new = reprkit.load(tmp_path / "model"), ["hot soups", "trains"]
    assert np.array_equal(loaded.transform(new), pipeline.transform(new))


def test_fasttext_gives_an_unseen_word_a_vector_from_its_parts():
    vectors = WordVectors(fitted("fasttext", {"sample": 0}, sentences(900)))
    assert vectors.nearest("zebras", top=1)[0][0] in TOPICS[2]
    assert "zebras" not in list(vectors)
    assert "qqqq" not in vectors
    with pytest.raises(ConfigError, match="min_n"):
        Pipeline({"steps": [{"fasttext": {"min_n": 7}}]})


def test_divergence_is_an_error():
    with pytest.raises(InputError, match="learning_rate"):
        fitted("word2vec", {"learning_rate": 1, "negative": 100, "sample": 0}, sentences(900))


@given(st.lists(st.text("aé我👍<", max_size=9)), st.integers(1, 4), st.integers(0, 3))
def test_subwords_are_those_of_gensim(gensim, words, smallest, more):
    hashes, bounds = hash_subwords(Strings.of(words), smallest, smallest + more)
    for word, found in zip(words, np.split(hashes, bounds[1:-1]), strict=False):
        assert sorted(found) == sorted(
            gensim.models.fasttext.ft_ngram_hashes(word, smallest, smallest + more, 2**32)
        )


@pytest.mark.parametrize(("dim", "negative"), [(3, 1), (100, 5), (32, 5)])
@pytest.mark.parametrize("cbow", [False, True])
def test_the_kernel_descends_the_gradient(cbow, dim, negative):
    random = np.random.default_rng(dim)
    size, count, window, rate = 12, 400, 3, 0.05
    words, reaches = random.integers(size, size=count), random.integers(1, window + 1, count)
    noise, sentence = random.integers(size, size=(count, negative)), np.arange(count) // 50
    inputs, outputs = aligned_rows(size, dim), aligned_rows(size + 1, dim)
    inputs[:, :dim], outputs[:size, :dim] = random.normal(0, 0.2, (2, size, dim))

    expected, contexts = inputs.astype(float), outputs.astype(float)
    for at, word in enumerate(words):
        span = range(max(at - reaches[at], 0), min(at + reaches[at] + 1, count))
        around = [words[i] for i in span if i != at and sentence[i] == sentence[at]]
        targets = [word, *noise[at][noise[at] != word]]
        for group in [around] if cbow else [[near] for near in around]:
            hidden = expected[group].mean(axis=0)
            steps = rate * ((np.array(targets) == word) - expit(contexts[targets] @ hidden))
            np.add.at(expected, group, steps @ contexts[targets])
            np.add.at(contexts, targets, np.outer(steps, hidden))

    own = np.arange(size + 1)
    negative_sampling.train(
        *(array.astype(np.int32) for array in (words, sentence, reaches, noise)), window, cbow,
        rate, rate, own[:-1].astype(np.int32), own, inputs, outputs,
        aligned_rows(size + 3, dim), aligned_rows(size + 3, dim), np.zeros(size, np.int32),
        np.empty(size + 3, np.int32), np.full(negative + GROUP, size), np.empty(GROUP, np.float32),
    )  # fmt: skip
    np.testing.assert_allclose(inputs, expected, atol=0.02)
    np.testing.assert_allclose(outputs, contexts, atol=0.02)


@pytest.mark.parametrize("negative", [6, 14])
def test_more_noise_words_than_one_group_holds(negative):
    assert_topics_are_found(fitted("word2vec", {"sample": 0, "negative": negative}, sentences(900)))


def test_subsampling_keeps_the_drawn_tokens_with_their_sentences():
    tokens = Tokens.from_lists([list("aba"), list("cab")])
    words, marks = np.empty((2, 6), np.int32)
    word_of, chances = np.array([7, -1, 9], np.int32), np.array([0.5, 0, 2], np.float32)
    draws = np.array([0.1, 0, 0.6, 0.9, 0.4, 0.3], np.float32)
    source = tokens.ids, tokens.distances, word_of, chances, draws
    assert negative_sampling.subsample(*source, words, marks) == 3
    assert (words[:3].tolist(), marks[:3].tolist()) == ([7, 9, 7], [1, 2, 2])


@pytest.mark.parametrize("name", ["word2vec", "fasttext", "glove"])
def test_conformance(name):
    check_step({name: {"dim": 8}})
