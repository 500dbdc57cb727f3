"""The kernels that read raw bytes, run once more with numba's bounds checks on."""

import os
import subprocess
import sys

SCRIPT = r"""
import random
import numpy as np
import reprkit
from reprkit.compiled import store_word

try:
    reprkit.kernel(lambda data: store_word(data, 1, 0))(np.zeros(8, np.uint8))
    raise SystemExit("bounds checks are off")
except IndexError:
    pass

rng = random.Random(0)
letters = [*"aA1 .'’\n\0\u0301\u200dאΣİ我。👍\u202f", "longer_than_a_key" * 2, "a b c d "]
letters += ["<b>", "<", "&amp;"]
rules = [{"rule": "unicode"}, {"rule": "sklearn"}, {"rule": "whitespace"}, {"pattern": "(?=(..))"}]
after = [["stopwords", {"ngrams": {"max": 3, "skip": 1}}], [{"char_ngrams": {"min": 1}}]]
replace = {"replace": {"pattern": "1[^a]?", "by": "12"}}
count = {"count": {"order": "alphabetical"}}
for rule in rules:
    for steps in after:
        chain = ["strip_html", replace, "lowercase", {"tokenize": rule}, *steps, count, "tfidf"]
        pipeline = reprkit.Pipeline({"steps": chain})
        pipeline.fit(["".join(rng.choices(letters, k=30)) for _ in range(300)])
        for _ in range(1000):
            sizes = [rng.randrange(8) for _ in range(rng.randrange(3))]
            pipeline.transform(["".join(rng.choices(letters, k=size)) for size in sizes])
"""


def test_no_kernel_reads_or_writes_out_of_bounds():
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    run = subprocess.run(
        [sys.executable, "-"], input=SCRIPT, env=environment, encoding="utf-8", capture_output=True
    )
    assert run.returncode == 0, run.stderr
