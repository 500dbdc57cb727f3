"""Self-contained pages about a comparison and about a study."""

import base64
import hashlib
import json
import operator
import re
from pathlib import Path
from typing import Any

import jinja2
import yaml
from markupsafe import Markup

from reprkit.experiments.report import charts, insights, mistakes
from reprkit.experiments.results.comparison import Comparison, p_value
from reprkit.experiments.results.study import Study
from reprkit.steps import paths_in
from reprkit.threads import in_threads

_TEMPLATES = Path(__file__).parent / "templates"


def comparison_page(result: Comparison, winner_saved: bool) -> str:
    pipeline = result.winner if result.best else result.unfitted(result.entries[0].name)
    clusters, effects = insights.clusters(result), insights.effects(result)
    found = mistakes.find(result)

    def drawn() -> dict[str, Any]:
        by_effect = [(effect, charts.effect(result, effect)) for effect in effects]
        return {
            "scores": charts.scores(result),
            "costs": charts.costs(result),
            "effects": by_effect,
        }

    both: list[Any] = [drawn, lambda: insights.document_map(result, pipeline, clusters)]
    figures, placed = in_threads(operator.call, both, result.threads)
    paths = paths_in([result.task.parameters, *(node.parameters for node in pipeline.graph)])
    steps, settings = _shareable([pipeline.graph.config(), result.task.to_config()], paths)
    config = yaml.safe_dump(
        {"steps": steps}, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return _render(
        "comparison.html",
        result=result,
        winner_saved=winner_saved,
        supervised=pipeline.encoder.needs_labels,
        predicts=hasattr(pipeline, "predict"),
        mistakes=found,
        features=found.classes and insights.top_features(result, [c.name for c in found.classes]),
        clusters=clusters,
        agreement=insights.agreements(result),
        config=config,
        settings=settings,
        map=charts.document_map(*placed),
        **figures,
    )


def study_page(study: Study) -> str:
    tables = [(table, table.is_curve and charts.curve(table)) for table in study.tables]
    return _render("study.html", study=study, tables=tables)


def _render(template: str, **content: Any) -> str:
    """Every text from the corpus or a config is escaped, and the only script is our own."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    pages.filters |= {"p_value": p_value, "breakable": _breakable, "padded": _padded}
    pages.filters["number"] = "{:,}".format
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.get_template(template).render(script=Markup(script), digest=digest, **content)


def _shareable(written: Any, paths: list[Path]) -> Any:
    """Parameters for a page that is passed on: a file by its name alone, an object by its class."""
    text = json.dumps(written, default=lambda thing: type(thing).__name__)
    for path in filter(Path.is_absolute, paths):
        text = text.replace(json.dumps(str(path)), json.dumps(path.name))
    return json.loads(text)


def _breakable(name: str) -> Markup:
    """A name may break between a sweep's variables, or after `_`."""
    return Markup("<wbr>").join(re.split(r"(?<=[,\[_])", name))


def _padded(feature: str) -> str:
    """The spaces that pad a character n-gram, made visible."""
    return re.sub(r"(^|(?<=:)) | $", "␣", feature)
