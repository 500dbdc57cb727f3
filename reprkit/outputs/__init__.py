"""Writing encoded documents, shard by shard. A writer is a function of the shards and a file."""

from reprkit.discovery import hookimpl
from reprkit.outputs.matrices import write_matrix_market, write_npy, write_npz
from reprkit.outputs.output import Output, Writer, refuse_inputs
from reprkit.outputs.summary import Summary
from reprkit.outputs.svmlight import write_svmlight
from reprkit.outputs.tables import spreadsheet_text, write_csv, write_jsonl, write_parquet

__all__ = ["Output", "Summary", "Writer", "refuse_inputs", "spreadsheet_text"]


@hookimpl
def reprkit_writers() -> dict[str, Writer]:
    return {
        ".npz": write_npz,
        ".npy": write_npy,
        ".mtx": write_matrix_market,
        ".svm": write_svmlight,
        ".svmlight": write_svmlight,
        ".libsvm": write_svmlight,
        ".parquet": write_parquet,
        ".jsonl": write_jsonl,
        ".csv": write_csv,
    }
