"""Writes steps.md from the steps themselves: python docs/make_steps.py"""

import inspect
import json
from itertools import groupby
from pathlib import Path

from reprkit import registry
from reprkit.steps import parameters_of, signature_of

FAMILIES = ["cleaning", "tokenizing", "words", "counting", "weighting"]
INTRODUCTION = """\
# Steps

<!-- Written by docs/make_steps.py from the steps' docstrings. -->

`reprkit steps NAME` prints the same for any installed step.
[Formulas](formulas.md) has the mathematics.
"""


def family(step):
    name = step.__module__.split(".")[1]
    return [*FAMILIES, name].index(name), name


def section(name, step, described):
    """A step's text. Parameters that an earlier step has word for word are only named."""
    flow = ", ".join(f"{a.__name__} → {b.__name__}" for a, b in signature_of(step).items())
    rows, repeated = [], {}
    for key, parameter in parameters_of(step).items():
        default = json.dumps(parameter.write(parameter.default), default=str).strip('"')
        default = "required" if parameter.required else f"`{default or chr(34) * 2}`"
        row = f"| `{key}` | {default} | {parameter.help} Takes {parameter.kind}. |"
        if described.setdefault(row, name) == name:
            rows.append(row)
        else:
            repeated.setdefault(described[row], []).append(f"`{key}`")
    parts = [f"### {name}", f"*{flow}*", inspect.cleandoc(step.__doc__)]
    parts += ["\n".join(["| Parameter | Default | |", "|---|---|---|", *rows])] if rows else []
    return parts + [f"As in [{to}](#{to}): {', '.join(keys)}." for to, keys in repeated.items()]


def page():
    steps = registry().steps.unambiguous().items()
    own = [(name, step) for name, step in steps if step.__module__.startswith("reprkit_plugins.")]
    own.sort(key=lambda item: (family(item[1]), item[0]))
    index, body, described = ["| Family | Steps |", "|---|---|"], [], {}
    for (_, title), members in groupby(own, lambda item: family(item[1])):
        members = list(members)
        index.append(f"| {title} | {', '.join(f'[{name}](#{name})' for name, _ in members)} |")
        body.append(f"## {title.capitalize()}")
        body += [part for name, step in members for part in section(name, step, described)]
    return "\n".join([INTRODUCTION, *index, "", "\n\n".join(body), ""])


if __name__ == "__main__":
    Path(__file__).with_name("steps.md").write_text(page(), "utf-8")
