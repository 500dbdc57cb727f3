import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from reprkit import Pipeline, ReprkitError, registry
from reprkit.config import bundled_configs
from reprkit.steps import parameters_of


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "pets.csv").write_text("id,text\na,red fox\nb,red [bold] hen\nc,?\n")
    return tmp_path / "pets.csv"


def test_a_small_corpus_prints_as_a_labelled_table(corpus, cli):
    lines = [line.split() for line in cli("encode", corpus, "-c", "count").stdout.splitlines()]
    assert lines[0] == ["bold", "fox", "hen", "red"]
    assert lines[2:5] == [list("a0101"), list("b1011"), list("c0000")]
    assert " ".join(lines[5]) == "3 documents, 4 features, 0.0% unknown tokens, 1 empty row"


def test_a_text_is_printed_as_text(corpus, tmp_path, cli):
    (tmp_path / "lower.yaml").write_text("steps: [lowercase]")
    assert "red [bold] hen" in cli("encode", corpus, "-c", tmp_path / "lower.yaml").output


def test_fit_then_encode_equals_python(corpus, tmp_path, cli):
    (tmp_path / "new.txt").write_text("Red yak\nfox hen\n")
    model, out = tmp_path / "pets.reprkit", tmp_path / "new.npz"
    cli("fit", corpus, "-c", "tfidf", "-o", model)
    assert "25.0% unknown" in cli("encode", tmp_path / "new.txt", "-m", model, "-o", out).output
    pipeline = Pipeline("tfidf").fit(["red fox", "red [bold] hen", "?"])
    assert (sparse.load_npz(out) != pipeline.transform(["Red yak", "fox hen"])).nnz == 0
    assert json.loads(np.load(out)["feature_names.json"]) == ["bold", "fox", "hen", "red"]


def test_a_config_is_checked_before_any_text_is_read(tmp_path, cli):
    (tmp_path / "broken.jsonl").write_text("{")
    with pytest.raises(ReprkitError, match="tfidf"):
        cli("encode", tmp_path / "broken.jsonl", "-c", "tfdif")


def test_every_step_and_config_is_listed_with_help(cli):
    steps, configs = cli("steps").output, cli("configs").output
    for name, step in registry().steps.unambiguous().items():
        if registry().steps.origin(name).package == "reprkit":
            assert f"\n{name} " in steps
            assert step.__doc__.splitlines()[0] in cli("steps", name).output
            assert [
                key for key, parameter in parameters_of(step).items() if not parameter.help
            ] == []
    for name in bundled_configs():
        assert f"\n{name} " in configs
        assert cli("configs", name).output.startswith("# ")


def test_a_mistake_ends_in_a_message_not_a_traceback(command):
    run = command("encode", "absent.csv")
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.startswith("Error: absent.csv")
    assert "Traceback" not in run.stderr


def imported_by(*arguments):
    line = [sys.executable, "-X", "importtime", "-m", "reprkit", *map(str, arguments)]
    trace = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    return {row.split("|")[-1].strip() for row in trace.splitlines()}


@pytest.mark.parametrize("argument", ["--help", "steps", "configs"])
def test_help_imports_nothing_heavy(argument):
    imported = {name.split(".")[0] for name in imported_by(argument)}
    assert "typer" in imported
    assert not imported & {"numba", "scipy", "networkx", "sklearn", "matplotlib", "pyarrow"}


def test_tfidf_imports_only_what_it_uses(corpus, tmp_path):
    model = tmp_path / "pets.reprkit"
    imported = imported_by("fit", corpus, "-o", model)
    imported |= imported_by("encode", corpus, "-m", model, "-o", tmp_path / "pets.npz")
    imported |= imported_by("explain", "-m", model, "red fox")
    unused = ("scipy.sparse", "networkx", "sklearn", "matplotlib", "pyarrow", "pandas", "jinja2")
    assert "numba" in imported
    assert not [name for name in imported if name.startswith(unused)]


def test_a_folder_as_the_model_is_refused_before_any_text_is_read(tmp_path, cli):
    (tmp_path / "broken.jsonl").write_text("{")
    with pytest.raises(ReprkitError, match="not a regular file"):
        cli("fit", tmp_path / "broken.jsonl", "-o", tmp_path)
