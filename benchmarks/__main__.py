"""python -m benchmarks CORPORA [TOPIC]... [-k WORD]..."""

import argparse
import compileall
import gc
import os
import sys
from pathlib import Path

from benchmarks.harness import report, runner
from benchmarks.harness.process import ROOT
from benchmarks.topics import TOPICS, load


def parse_arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description="Race reprkit's peers.")
    parser.add_argument("corpora", type=Path, help="the folder of corpora; see docs/benchmarks.md")
    parser.add_argument("topics", nargs="*", metavar="topic", help=", ".join(TOPICS))
    parser.add_argument(
        "-k",
        dest="words",
        action="append",
        default=[],
        metavar="WORD",
        help="only the rows whose work or corpus holds this word; repeat it to narrow them",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    return arguments.corpora.resolve(), arguments.topics or TOPICS, arguments.words


def run_topic(name, corpora, words):
    topic, rows = load(name), []
    gc.freeze()  # or each collection would walk through every library that is loaded
    for race in topic.RACES:
        for corpus in race.corpora:
            if all(word in f"{race.name} {corpus}" for word in words):
                if not rows:
                    report.print_heading(name)
                rows.append(runner.run(race, corpus, corpora))
                report.print_row(rows[-1])
    if hasattr(topic, "print_tables") and not words:
        topic.print_tables(corpora)
    return rows


def main():
    os.environ["REPRKIT_CACHE_GB"] = "0"  # every run encodes its texts
    corpora, topics, words = parse_arguments()
    for folder in "reprkit", "plugins", "configs", "benchmarks":
        compileall.compile_dir(ROOT / folder, quiet=1)  # as pip has done for the peers
    rows = [row for name in topics for row in run_topic(name, corpora, words)]
    if not rows:
        sys.exit(f"No row holds {' and '.join(words)}.")
    heats = [heat for row in rows for heat in row]
    report.print_worst(heats)
    if differing := [str(heat) for heat in heats if heat.differs]:
        sys.exit("\nThe results differ:\n" + "\n".join(differing))


if __name__ == "__main__":
    main()
