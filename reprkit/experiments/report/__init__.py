"""One self-contained page about a comparison."""

from pathlib import Path
from typing import Any

import jinja2
import yaml

from reprkit.experiments.fingerprints import versions
from reprkit.experiments.report import charts, insights
from reprkit.experiments.results.comparison import Comparison, p_value


def render(result: Comparison, winner_saved: bool) -> str:
    """The HTML of the report. Every text from the corpus or a config is escaped."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"points": lambda share: f"{100 * share:.1f}", "p_value": p_value}
    best = result.entries[0].name
    pipeline = result.winner if result.best else result.pipeline(best)
    confusion = insights.confusion(result)
    content: dict[str, Any] = {
        "winner_saved": winner_saved,
        "scores": charts.scores(result),
        "costs": charts.costs(result),
        "map": charts.document_map(*insights.document_map(result, pipeline)),
        "supervised": pipeline.graph.needs_labels,
        "confusion": confusion,
        "features": confusion and insights.top_features(result),
        "agreement": insights.agreements(result),
        "config": yaml.safe_dump(
            pipeline.resolved_config(defaults=False), sort_keys=False, allow_unicode=True
        ),
    }
    return pages.get_template("report.html").render(result=result, versions=versions(), **content)
