"""Writes steps.md and api.md from the source: python docs/make_reference.py"""

import ast
import importlib
import inspect
import json
import re
from itertools import groupby, pairwise
from pathlib import Path

from reprkit import Batch, registry
from reprkit.steps import parameters_of, signature_of

OWN = "reprkit_plugins.", "reprkit.heads."
FAMILIES = ["cleaning", "tokenizing", "words", "counting", "weighting"]
INTRODUCTION = """\
# Steps

<!-- Written by docs/make_reference.py from the steps' docstrings. -->

`reprkit steps NAME` prints the same for any installed step.
[Formulas](formulas.md) has the mathematics.
"""
API_INTRODUCTION = """\
# API reference

<!-- Written by docs/make_reference.py from the source's docstrings. -->

The first three modules are for everyone. The others hold what the built-in steps import, and what a
compiled plugin may import too.
"""
MODULES = [
    "reprkit",
    "reprkit.experiments",
    "reprkit.testing",
    "reprkit.arrays",
    "reprkit.compiled",
    "reprkit.estimators",
    "reprkit.languages",
    "reprkit.strings",
    "reprkit.strings.patterns",
    "reprkit.threads",
]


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


def steps_page():
    steps = registry().steps.unambiguous().items()
    own = [(name, step) for name, step in steps if step.__module__.startswith(OWN)]
    own.sort(key=lambda item: (family(item[1]), item[0]))
    index, body, described = ["| Family | Steps |", "|---|---|"], [], {}
    for (_, title), members in groupby(own, lambda item: family(item[1])):
        members = list(members)
        index.append(f"| {title} | {', '.join(f'[{name}](#{name})' for name, _ in members)} |")
        body.append(f"## {title.capitalize()}")
        body += [part for name, step in members for part in section(name, step, described)]
    return "\n".join([INTRODUCTION, *index, "", "\n\n".join(body), ""])


def definitions(body):
    """Each name that some statements define, with its statement and its documentation."""
    found = {}
    for statement, after in pairwise([*body, None]):
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                if not any(ast.unparse(one).endswith("setter") for one in statement.decorator_list):
                    found[name] = statement, ast.get_docstring(statement) or ""
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                is_text = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
                found[name] = statement, inspect.cleandoc(after.value.value) if is_text else ""
    return found


def source_of(module):
    return ast.parse(inspect.getsource(importlib.import_module(module))).body


def definition(module, name):
    """Follows imports to where a name is defined."""
    for statement in source_of(module):
        if isinstance(statement, ast.ImportFrom) and name in [n.name for n in statement.names]:
            return definition(statement.module, name)
    return definitions(source_of(module))[name]


def members(module, name):
    """A class's own, and those of its bases from reprkit that have no entry of their own."""
    cls = getattr(importlib.import_module(module), name)
    bases = [b for b in cls.__mro__[1:] if b.__module__.startswith("reprkit.scikit_learn")]
    found = {}
    for owner in [cls, *bases]:
        own = definitions(definition(owner.__module__, owner.__name__)[0].body)
        found |= {key: member for key, member in own.items() if key not in found}
    return found


def signature(name, statement):
    if not isinstance(statement, ast.FunctionDef):
        return name
    if any("property" in ast.unparse(decorator) for decorator in statement.decorator_list):
        return name
    for argument in ast.walk(statement.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{name}({re.sub(r'^(self|cls)(, /)?(, )?', '', ast.unparse(statement.args))})"


def as_markdown(text, indent=""):
    """A docstring, with its arguments as a list."""
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^Args:\n|^(Returns):\n +", lambda m: "Returns: " * bool(m[1]), text, flags=re.M)
    lines = [re.sub(r"^ +", "  ", line) for line in text.split("\n")]
    return "\n".join(line and indent + line for line in lines).lstrip()


def entry(module, name):
    statement, text = definition(module, name)
    if not isinstance(statement, ast.ClassDef):
        if not text and not isinstance(statement, ast.FunctionDef):
            text = f"`{ast.unparse(statement.value)}`"
        return [f"### `{signature(name, statement)}`", as_markdown(text)]
    own = members(module, name)
    title = signature(name, own["__init__"][0]) if "__init__" in own else name
    lines = [
        f"- `{signature(key, member)}`" + (about and f": {as_markdown(about, '  ')}")
        for key, (member, about) in own.items()
        if not key.startswith("_") and (about or not hasattr(Batch, key))  # which explains those
    ]
    return [f"### `{title}`", as_markdown(text), "\n".join(lines)]


def public_names(module):
    own = [name for name in definitions(source_of(module)) if not name.startswith("_")]
    return getattr(importlib.import_module(module), "__all__", own)


def api_page():
    parts = [API_INTRODUCTION.strip()]
    for module in MODULES:
        parts += [f"## {module}", inspect.getdoc(importlib.import_module(module)).split("\n")[0]]
        parts += [part for name in public_names(module) for part in entry(module, name) if part]
    return "\n\n".join(parts) + "\n"


PAGES = {"steps.md": steps_page, "api.md": api_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
