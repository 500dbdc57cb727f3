"""A model's network as ONNX and its tokenizer as JSON: as published, or exported once."""

import contextlib
import hashlib
import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from reprkit import ReprkitError, atomic_write, cache_folder, import_extra
from reprkit_plugins.embeddings.transformer.encoder import start_session
from reprkit_plugins.embeddings.transformer.repository import Repository

_WEIGHTS = r"(model|pytorch_model)[^/]*\.(safetensors|bin)"
_VOCABULARY = r"(tokenizer|vocab|merges|added_tokens|special_tokens|spiece|sentencepiece)[^/]*"
_LARGEST = 2**31  # bytes in an ONNX file
_ONE_AT_A_TIME = threading.Lock()  # an export changes PyTorch's global state


def read_network(repository: Repository) -> bytes:
    fault = "it has neither onnx/model.onnx, model.onnx, nor weights to export"
    for name in ("onnx/model.onnx", "model.onnx"):
        if name in repository.files:
            network = repository.path(name).read_bytes()
            if not (reason := _unfit(network)):
                return network
            fault = f"its {name} {reason}"
    if not _matching(repository, _WEIGHTS):
        raise ValueError(fault)
    return _exported(repository, _WEIGHTS, ".onnx", _export_network)


def read_tokenizer(repository: Repository) -> bytes:
    if "tokenizer.json" in repository.files or not _matching(repository, _VOCABULARY):
        return repository.path("tokenizer.json").read_bytes()
    return _exported(repository, _VOCABULARY, ".tokenizer.json", _export_tokenizer)


def _unfit(network: bytes) -> str | None:
    """Why a published network will not do, if it will not."""
    onnx = import_extra("onnx", "transformer")
    try:
        graph = onnx.load_from_string(network).graph
    except Exception as error:
        raise ValueError(f"its ONNX file is damaged: {error}") from error
    if any(tensor.external_data for tensor in graph.initializer):
        return "keeps its weights in other files"
    if graph.output and graph.output[0].name.endswith("logits"):
        return "gives predictions, and not vectors"
    return None


def _matching(repository: Repository, pattern: str) -> list[str]:
    return sorted(name for name in repository.files if re.fullmatch(pattern, name))


def _exported(
    repository: Repository, inputs: str, suffix: str, export: Callable[..., bytes]
) -> bytes:
    """The result of `export`, which is kept under the commit, or a hash of the files."""
    key = hashlib.sha256(repr((repository.commit, suffix)).encode())
    for name in [] if repository.commit else _matching(repository, rf"config\.json|{inputs}"):
        with repository.path(name).open("rb") as content:
            key.update(hashlib.file_digest(content, "sha256").digest())
    kept = cache_folder() / "models" / (key.hexdigest()[:32] + suffix)
    with _ONE_AT_A_TIME:
        with contextlib.suppress(OSError):
            return kept.read_bytes()
        if "auto_map" in repository.json("config.json") | repository.json("tokenizer_config.json"):
            raise ValueError("it needs code of its own (auto_map), and reprkit never runs that")
        logger = logging.getLogger("reprkit")
        logger.info(f"Exporting {repository.source}, which is done only once.")
        import_extra("torch", "torch")
        transformers = import_extra("transformers", "torch")
        options = {"revision": repository.commit, "trust_remote_code": False}
        try:
            with _quietly():
                exported = export(transformers, repository.source, options)
        except ReprkitError:
            raise
        except Exception as error:  # these libraries fail in many ways
            raise ValueError(f"exporting it failed: {error}") from error
        try:
            with atomic_write(kept) as file:
                file.write(exported)
        except ReprkitError as error:
            logger.warning(f"The export cannot be kept. {error} Set REPRKIT_CACHE to move it.")
        return exported


def _export_tokenizer(transformers: Any, source: str, options: dict[str, Any]) -> bytes:
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    return str(tokenizer.backend_tokenizer.to_str()).encode()


def _export_network(transformers: Any, source: str, options: dict[str, Any]) -> bytes:
    import_extra("onnxscript", "torch")
    import torch

    config = transformers.AutoConfig.from_pretrained(source, **options)
    only_encoder = config.is_encoder_decoder or config.model_type in ("t5", "mt5")
    kind = transformers.AutoModelForTextEncoding if only_encoder else transformers.AutoModel
    model, loaded = kind.from_pretrained(
        source, dtype="float32", attn_implementation="eager", output_loading_info=True, **options
    )
    if missing := sorted(name for name in loaded["missing_keys"] if "pooler" not in name):
        raise ValueError(f"its weights lack {missing[0]}, which would be random")
    if 4 * model.num_parameters() >= _LARGEST:
        raise ValueError("its weights take more than the 2 GB that one ONNX file holds")
    model.config.use_cache = False

    def forward(self: Any, input_ids: Any) -> Any:
        return self.model(input_ids=input_ids).last_hidden_state

    network = type("Network", (torch.nn.Module,), {"forward": forward})()
    network.model = model
    chance, free = np.random.default_rng(0), torch.export.Dim.DYNAMIC
    example, other = (chance.integers(4, config.vocab_size, shape) for shape in [(2, 4), (3, 6)])
    program = torch.onnx.export(
        network.eval(),
        (torch.from_numpy(example),),
        input_names=["input_ids"],
        dynamic_shapes=({0: free, 1: free},),
        dynamo=True,
        verbose=False,
    )
    exported = bytes(program.model_proto.SerializeToString())
    # An export follows one example through the code, and may hold for that shape alone.
    (found,) = start_session(exported).run(None, {"input_ids": other})
    if not np.allclose(found, network(torch.from_numpy(other)).detach(), rtol=1e-2, atol=1e-3):
        raise ValueError("the exported network gives other vectors than the original")
    return exported


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Hides what the libraries say about their own workings."""
    loggers = [logging.getLogger(name) for name in ("transformers", "torch.onnx", "onnxscript")]
    with contextlib.ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        for logger in loggers:
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield
