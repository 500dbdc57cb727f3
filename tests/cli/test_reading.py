import pytest

from reprkit import ReprkitError, load


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "a.csv").write_text("a,b,label,split\nred,fox,x,train\nblue,hen,X,test\n")
    return tmp_path / "a.csv", "--text", "a", "--text", "b"


def test_a_fit_says_what_it_read_and_learned_from(corpus, tmp_path, cli):
    result = cli("fit", *corpus, "-o", tmp_path / "m")
    read, note, learned = result.stderr.splitlines()[-3:]
    assert read.startswith(f"Read {corpus[0]}: 2 rows; text: a + b; label: label (1 class: x)")
    assert "'X' as 'x'" in note
    assert "not from the 1 of the test split" in learned
    assert set(load(tmp_path / "m").get_feature_names_out()) == {"red", "fox"}
    assert "from all 2 rows" in cli("fit", *corpus, "-o", tmp_path / "m", "--learn-from-all").stderr
    assert len(load(tmp_path / "m").get_feature_names_out()) == 4
    assert "text: a + b" in cli("encode", corpus[0], "-m", tmp_path / "m").stderr


def test_a_titled_preview_for_each_config(corpus, cli):
    result = cli("encode", *corpus, "-c", "count", "-c", "integer")
    count, integer = (cli("encode", *corpus, "-c", name).stdout for name in ("count", "integer"))
    assert result.stdout == f"== count ==\n{count}\n== integer ==\n{integer}"
    assert result.stderr.count("Read ") == 1


def test_several_previews_of_standard_input(command):
    run = command("encode", "-", "-c", "count", "-c", "binary", input="a a\nb\n")
    assert run.stdout.count("2 documents, 2 features") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("encode -c count -c tfidf -o x.npz", "Give -c once"),
        ("fit -c count --config tfidf -o m", "--config is given 2 times"),
        ("compare --folds 2 --folds=3", "--folds is given 2 times"),
        ("keywords --id a --id b", "--id is given 2 times"),
        ("encode --header --no-header", "--header is given 2 times"),
        ("encode --no-check", "for a saved model"),
        ("encode -m m --learn-from-all", "learns nothing"),
    ],
)
def test_no_option_is_ignored(corpus, cli, arguments, message):
    with pytest.raises(ReprkitError, match=message):
        cli(*arguments.split(), *corpus)
