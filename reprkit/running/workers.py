"""What reprkit asks of a Dask client. Dask alone schedules, moves and retries the tasks."""

import contextlib
import functools
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from reprkit.discovery import Origin, registry
from reprkit.discovery.local import files_with_measures, load_plugin
from reprkit.errors import PluginError, ReprkitError, import_extra
from reprkit.steps import Node, Step

_LACKING = ImportError, AttributeError, ReprkitError


@contextlib.contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, or None without one."""
    if address is None:
        yield None
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReprkitError(
            f"No Dask scheduler answers at {address} ({error}). Give its address as tcp://HOST:PORT."
        ) from None
    with client:
        yield client


class Workers:
    """The workers of a cluster, checked to have the plugins that some nodes need."""

    def __init__(self, client: Any, nodes: Iterable[Node]) -> None:
        if not hasattr(client, "nthreads"):
            raise ReprkitError(f"client must be a distributed.Client, not {type(client).__name__}.")
        self.client = client
        # A place for each thread, with the workers taking turns.
        turns = sorted((turn, place) for place, n in client.nthreads().items() for turn in range(n))
        self._places: list[str | None] = [place for _, place in turns] or [None]
        self.threads = len(self._places)
        for node in {node.name: node for node in nodes}.values():
            self._check(node.name, node.template)

    def task(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A function that submits a call of `function`, which is sent to each worker only once.

        Calls with the same number `near` prefer the same worker.
        """
        parcel = self._submit("parcel", None, _Parcel, _dumps(function))

        def submit(*arguments: Any, near: int | None = None) -> Any:
            place = None if near is None else self._places[near % self.threads]
            return self._submit(name, place, _Parcel.call, parcel, *arguments)

        return submit

    def on_each(self, function: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
        """A finished future on each worker."""
        places = self.client.nthreads()
        futures = [self._submit("store", place, function, *arguments) for place in places]
        self.result(futures)
        return tuple(futures)

    def result(self, futures: Any) -> Any:
        from distributed import KilledWorker, LocalCluster
        from distributed.client import FutureCancelledError

        try:
            # Past the scheduler if the workers are on this machine, and so surely within reach.
            local = isinstance(self.client.cluster, LocalCluster)
            return self.client.gather(futures, direct=local or None)
        except KilledWorker as error:
            raise ReprkitError(
                f"Workers died again and again on the task {error.task}, most likely for lack of "
                "memory. Give them more, or fewer threads, or prune the vocabulary."
            ) from None
        except FutureCancelledError as error:
            raise ReprkitError(f"The cluster gave up the work: {error} Run it again.") from None

    def _submit(self, name: str, place: str | None, *call: Any) -> Any:
        # A task without a place is a merge, or a parcel. Merging early frees memory.
        wish = {"workers": [place], "allow_other_workers": True} if place else {"priority": 1}
        with warnings.catch_warnings():
            # Scattered data would die with its worker. The scheduler can send this again.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(*call, key=f"reprkit-{name}-{uuid.uuid4().hex}", **wish)

    def _check(self, name: str, step: Step) -> None:
        wanted = _origin(name)
        package = " ".join(wanted).strip() if wanted else type(step).__module__
        answers = self.client.run(_inspect, name, _dumps(step), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, _LACKING):
                fault = str(answer)
            elif wanted and isinstance(answer, Origin) and answer != wanted:
                fault = f"it has {' '.join(answer).strip()}"
            else:
                continue
            raise PluginError(
                f"Worker {worker} cannot run the step '{name}' of {package} ({fault}). "
                "Install the same plugins on every worker, and restart them."
            )


class _Parcel:
    """A pickled function. A worker unpacks it once, so its tasks share the fitted steps."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def call(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    @functools.cached_property
    def _function(self) -> Any:
        try:
            return _loads(self.content)
        except _LACKING as error:  # on a worker that joined after the check
            from distributed import get_worker

            raise PluginError(
                f"Worker {get_worker().address} lacks a plugin ({error}). "
                "Install the same plugins on every worker, and restart them."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self.content,)


def _dumps(thing: Any) -> bytes:
    return pickle.dumps((files_with_measures(), import_extra("cloudpickle", "dask").dumps(thing)))


def _loads(content: bytes) -> Any:
    files, pickled = pickle.loads(content)
    for file in filter(Path.exists, files):
        load_plugin(file)
    return pickle.loads(pickled)


def _origin(name: str) -> Origin | None:
    return registry().steps.origin(name) if name in registry().steps else None


def _inspect(name: str, step: bytes) -> Origin | Exception | None:
    try:
        _loads(step).check()
    except _LACKING as error:
        return error
    return _origin(name)
