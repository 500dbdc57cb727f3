"""Reads how a model is meant to be run, from the files that sentence-transformers writes.

What cannot be honoured raises a `ValueError` that names it.
"""

import re
from typing import Any

import numpy as np

from reprkit import import_extra
from reprkit.arrays import Array
from reprkit_plugins.embeddings.transformer.encoder import LAYERS, POOLINGS, Layer
from reprkit_plugins.embeddings.transformer.repository import Repository

_USUAL_LENGTH = 512
_OLD_POOLING_FLAGS = {  # in the order in which their vectors are joined
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# Settings that would change the vectors, each with the one value that does not.
_ONLY_VALUES = {
    "transformer_task": "feature-extraction",
    "module_input_name": "sentence_embedding",
    "module_output_name": "sentence_embedding",
    "use_residual": False,
    "query_length": None,
    "document_length": None,
    "query_expansion": None,
    "processing_kwargs": None,
    "tokenizer_name_or_path": None,
}


def original(repository: Repository) -> Repository:
    """The model that declares the settings. An export for Transformers.js only names it."""
    if repository.commit and "modules.json" not in repository.files:
        card = repository.text("README.md")
        base = re.search(r"^base_model:\s*(?:- )?['\"]?([\w./-]+)", card, re.MULTILINE)
        if base and re.search(r"^library_name: transformers\.js", card, re.MULTILINE):
            return Repository.on_hub(base[1])
    return repository


def read_length(repository: Repository) -> int:
    """The most tokens in a window."""
    if stated := _input_settings(repository).get("max_seq_length"):
        return int(stated)
    config = repository.json("config.json")
    positions = config.get("max_position_embeddings")
    if positions and re.search("roberta|camembert|mpnet", config.get("model_type", "")):
        positions -= 2  # they count from 2
    # A tokenizer without a limit states 10 ** 30.
    limits = positions, repository.json("tokenizer_config.json").get("model_max_length")
    return int(min((n for n in limits if n and 0 < n < 10**6), default=_USUAL_LENGTH))


def read_lowercase(repository: Repository) -> bool:
    return bool(_input_settings(repository).get("do_lower_case"))


def read_prompts(repository: Repository) -> tuple[str, str]:
    """What goes before a document, and before a query."""
    config = repository.json("config_sentence_transformers.json")
    prompts = {name: text for name, text in (config.get("prompts") or {}).items() if text}
    if not prompts and _is_e5(repository):
        return "passage: ", "query: "
    usual = prompts.get(config.get("default_prompt_name"), "")
    documents = (prompts[name] for name in ("document", "passage", "corpus") if name in prompts)
    return next(documents, usual), prompts.get("query", usual)


def read_pooling(repository: Repository) -> dict[str, Any]:
    """How the tokens' vectors become a document's, as keywords of `Encoder`."""
    architectures = repository.json("config.json").get("architectures") or [""]
    found: dict[str, Any] = {
        "pooling": ["lasttoken" if architectures[0].endswith("ForCausalLM") else "mean"],
        "layers": [],
    }
    for place, module in enumerate(repository.json("modules.json")):
        folder = module["path"]
        kind = re.sub(r"^sentence_transformers\..*\.", "", module["type"])
        config = repository.json(f"{folder}/config.json")
        if (place, kind, folder) == (0, "Transformer", ""):
            continue
        _refuse_unknown(config, f"{folder}/config.json")
        if (place, kind) == (1, "Pooling"):
            found["pooling"] = _pooling_modes(config)
            found["pools_prompt"] = config.get("include_prompt", True)
        elif place > 1 and kind in ("Dense", "LayerNorm", "Normalize", "Dropout"):
            found["layers"] += _layers(repository, folder, kind, config)
        else:
            raise ValueError(f"its module {module['type']} in modules.json is not supported")
    if width := repository.json("config_sentence_transformers.json").get("truncate_dim"):
        found["layers"].append(("Truncate", width))
    return found


def _input_settings(repository: Repository) -> dict[str, Any]:
    names = (
        name for name in sorted(repository.files) if re.match(r"sentence_.*_config.json", name)
    )
    config: dict[str, Any] = repository.json(name := next(names, ""))
    _refuse_unknown(config | {"module_output_name": None}, name)  # here it is the tokens'
    return config


def _refuse_unknown(config: dict[str, Any], file: str) -> None:
    for key, harmless in _ONLY_VALUES.items():
        if config.get(key) and config[key] != harmless:
            raise ValueError(f"{key}: {config[key]}, in its {file}, is not supported")


def _is_e5(repository: Repository) -> bool:
    """E5 and the models tuned from it state their prompts only in their card."""
    if re.search(r"(?i)\be5-(small|base|large)(-v2|-unsupervised)?$", repository.source):
        return True
    card = repository.text("README.md")
    return all(re.search(f"[\"'`]{prompt}: [\"'`]", card) for prompt in ("query", "passage"))


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    flagged = [mode for flag, mode in _OLD_POOLING_FLAGS.items() if config.get(flag)]
    stated = config.get("pooling_mode") or flagged or "mean"
    modes = [stated] if isinstance(stated, str) else stated
    for mode in modes:
        if mode not in POOLINGS:
            raise ValueError(f"its pooling {mode} is not supported")
    return modes


def _layers(repository: Repository, folder: str, kind: str, config: dict[str, Any]) -> list[Layer]:
    if kind in ("Normalize", "Dropout"):
        return [(kind,)]
    weights = _weights(repository, folder)
    if kind == "LayerNorm":
        return [(kind, weights["norm.weight"], weights["norm.bias"])]
    function = config.get("activation_function", "torch.nn.Tanh")
    activation = re.sub(r"^torch\.nn\.(.*\.)?", "", function)
    if activation not in LAYERS or activation == function:
        raise ValueError(f"its activation {function} is not supported")
    return [(kind, weights["linear.weight"], weights.get("linear.bias", 0.0)), (activation,)]


def _weights(repository: Repository, folder: str) -> dict[str, Array]:
    if (name := f"{folder}/model.safetensors") in repository.files:
        load, options = import_extra("safetensors.numpy", "transformer").load_file, {}
    else:
        name = f"{folder}/pytorch_model.bin"
        load = import_extra("torch", "torch").load
        options = {"map_location": "cpu", "weights_only": True}  # which runs none of its code
    path = repository.path(name)
    try:
        return {key: np.asarray(value).astype("f4") for key, value in load(path, **options).items()}
    except Exception as error:  # neither library has one class for its errors
        raise ValueError(f"{name} cannot be read: {error}") from error
