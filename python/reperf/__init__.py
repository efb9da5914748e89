"""Read perf recordings of any architecture, with whole, named stacks.

    profile = reperf.open("perf.data", symfs="sysroot")
    samples = profile.samples()    # for pyarrow, DuckDB, Polars or pandas

Keywords are the command line's long options: `comms="java"` is --comms=java, `inline=False` is --no-inline.
"""
from . import _native
from ._binary import Binary
from ._compare import Comparison, ThresholdError, compare
from ._errors import (AccessError, Error, FormatError, LimitError, NoDataError, Note, NotFoundError, ResourceError,
                      ToolError, UsageError)
from ._flame_graph import FlameGraph
from ._profile import Profile, Store, list_files, open
from ._samples import COLUMNS, DEFAULT_COLUMNS, Frame, Sample, Samples
from ._sums import Function, Sums, flame_graph

__version__ = _native.version()
__all__ = ["AccessError", "Binary", "COLUMNS", "Comparison", "DEFAULT_COLUMNS", "Error", "FlameGraph", "FormatError",
           "Frame", "Function", "LimitError", "NoDataError", "NotFoundError", "Note", "Profile", "ResourceError",
           "Sample", "Samples", "Store", "Sums", "ThresholdError", "ToolError", "UsageError", "compare",
           "flame_graph", "list_files", "open"]

# Tracebacks and pickles then name each class as users do.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
