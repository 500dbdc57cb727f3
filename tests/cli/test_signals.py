import signal
import subprocess
import sys

import pytest

PLUGIN = """
import time
from reprkit import Step, Tokens, hookimpl
from reprkit.threads import in_threads

def hang(number):
    if number:
        print("started", flush=True)
    time.sleep(600)

class Hang(Step):
    '''Keep two threads busy.'''
    def transform(self, tokens: Tokens) -> Tokens:
        if len(tokens):
            list(in_threads(hang, range(2), 2))
        return tokens

@hookimpl
def reprkit_steps():
    return {"hang": Hang}
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot be sent these signals")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_signal_ends_a_busy_command_and_leaves_no_file(tmp_path, number, status):
    (tmp_path / "hang.py").write_text(PLUGIN)
    (tmp_path / "hang.yaml").write_text("steps: [tokenize, hang, hashing]")
    line = "-m reprkit encode example --plugin hang.py -c hang.yaml -o out/rows.jsonl"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    ) as process:
        try:
            assert process.stdout.readline() == b"started\n"
            assert list(tmp_path.glob("out/.*.partial"))
            process.send_signal(number)
            assert process.wait(30) == status
        finally:
            process.kill()
    assert not list(tmp_path.glob("out/*"))


def test_the_library_installs_no_handler_and_starts_without_scikit_learn():
    script = """
import signal, sys
handlers = lambda: [signal.getsignal(number) for number in signal.Signals]
before = handlers()
import reprkit.cli
reprkit.Pipeline("tfidf").fit_transform(["green tea"])
assert handlers() == before and not {"sklearn", "joblib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
