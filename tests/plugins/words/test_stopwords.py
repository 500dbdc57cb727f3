import pytest

from reprkit import Pipeline, load
from reprkit_plugins.words.stop_lists import negations, recipes, stop_list


def tokens(steps, *texts):
    return list(Pipeline({"steps": steps}).transform(list(texts)))


def stop(**parameters):
    return {"stopwords": parameters}


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("en", "I’m THE one who can't and doesn't, no", "one can't doesn't no"),
        ("German", "DASS das nicht gut ist", "nicht gut"),
        ("fr", "il n'est pas bon, ou\u0300", "n' pas bon"),
        ("fr", "l'eau d'un puits a été l'été des avions", "eau puits été avions"),
        ("it", "l'acqua dell'isola non è qui", "acqua isola non qui"),
        ("ru", "ещё еще её хлеб", "хлеб"),
        ("ar", "هذا الكتاب ليس في البيت اليوم", "الكتاب ليس البيت اليوم"),
        ("ja", "これは猫についての本ではない", "猫 本 ない"),
        ("pl", "to nie jest dobrze w tym roku", "nie dobrze roku"),
        ("id", "ini tidak baik untuk ibu dan masalah", "tidak baik ibu masalah"),
        ("uk", "це не той час і місце", "не той час місце"),
        ("fa", "این کتاب خوب نیست و مردم در راه", "کتاب خوب نیست مردم راه"),
        ("vi", "bởi vì người này không có nhà", "người không nhà"),
        ("ro", "și şi nu timp", "nu timp"),
        ("ru", "Это не хорошо и он тут", "не хорошо"),
        ("no", "jeg er ikke glad", "ikke glad"),
        ("tr", "İÇİN NASIL değil", "değil"),
        ("zh", "我的茶", "茶"),
        ("hi", "यह किताब नहीं है", "किताब नहीं"),
    ],
)
def test_stop_lists_keep_negation_and_ignore_case(language, text, kept):
    assert tokens([{"stopwords": {"language": language}}], text) == [kept.split()]


def test_every_stop_list_is_there():
    assert len(recipes()) > 40
    for language in recipes():
        listed, negating = sorted(stop_list(language)), sorted(negations(language))
        assert len(listed) > 30
        step = {"stopwords": {"language": language}}
        assert not any(tokens([step], *listed)), language
        assert all(tokens([step], *negating)), language


def test_a_stop_file_is_read_as_people_save_it_and_saved_with_the_model(tmp_path):
    file = tmp_path / "stops.txt"
    file.write_bytes("\ufeffRed \r\n\r\nnull, yak;hen".encode())
    step = {"stopwords": {"file": file, "words": ["den"], "keep": ["HEN"]}}
    Pipeline({"steps": [step]}).save(tmp_path / "model")
    file.unlink()
    assert load(tmp_path / "model").transform(["the red null yak hen den"]) == [["the", "hen"]]


@pytest.mark.parametrize(
    ("steps", "text", "kept"),
    [
        (["strip_accents", stop(language="de")], "Brot für Kinder", "Brot Kinder"),
        (["stem", "stopwords"], "tasty because fresh Because", "tasti fresh"),
        (["lemmatize", stop(words=["mice"])], "mouse mice cats", "cat"),
        (["stem", stop(language="en", keep=["very"])], "very only tasty", "veri tasti"),
        ([stop(words=["e-mail"])], "send E-mail vitamin e. mail", "send vitamin e mail"),
        ([stop(words=["new york", "york city"])], "new york city york", "york"),
        ([stop(words=["Apple's"])], "Apple's apple", "apple"),
        ([stop(language="en", keep=["it's"])], "it's it", "it 's"),
        ([stop(words=["\ufb01n", "всё"])], "fin все tea", "tea"),
        ([{"tokenize": {"rule": "whitespace"}}, stop(words=["e-mail"])], "e-mail e mail", "e mail"),
        (["stem", stop(words=["because"], exact=True)], "because", "becaus"),
        ([stop(keep_negations=False)], "not good, isn't bad", "good bad"),
        ([stop(keep_acronyms=True)], "A WHO aide who. WHO IS IT", "WHO aide"),
    ],
)
def test_stop_words_match_whatever_came_before_them(steps, text, kept):
    assert tokens(steps, text) == [kept.split()]


def test_an_expression_leaves_a_gap_and_is_saved(tmp_path):
    steps = [stop(words=["e-mail"], gaps=True), {"ngrams": {"min": 2}}]
    Pipeline({"steps": steps}).save(tmp_path / "model")
    found = load(tmp_path / "model").transform(["go send e-mail now", "e", "mail it"])
    assert found == [["go send"], [], ["mail it"]]
