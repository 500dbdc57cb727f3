"""`reprkit explain`."""

from typing import Annotated

import typer

from reprkit.cli.app import app
from reprkit.cli.options import Config, Model, NoCheck, open_pipeline, overridable


@app.command()
@overridable("tfidf")
def explain(
    text: Annotated[str, typer.Argument(help="One document, in quotes.")],
    model: Model = None,
    config: Config = None,
    no_check: NoCheck = False,
) -> None:
    """Show a text after each step: the words dropped and why, and each weight's formula.

    A model with a head also gives its prediction, and the words that drove it.
    Give a model from `reprkit fit`. A config in its place is fitted on this one text.
    """
    pipeline = open_pipeline(config, model, no_check)
    if not model:
        pipeline = pipeline.with_head(None).fit([text])
        print("Fitted on this text alone. For a corpus's weights, give a model with -m.\n")
    print(pipeline.explain(text))
