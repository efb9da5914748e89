"""pyarrow, DuckDB, Polars and pandas read the table. scripts/test-python gets them, and runs this."""
import os
import re
import signal
import subprocess
import sys

import duckdb
import pandas
import polars
import pyarrow
import pytest

import reperf
from support.program import ARCHITECTURES, BUILD, FIXTURES, ROOT, corpus
from support.sums import library_input, named_sums, report_sums

pytestmark = pytest.mark.filterwarnings("ignore::reperf.Note")
TINY = FIXTURES / "s390x/tiny-dwarf/perf.data"
WAITS = FIXTURES / "s390x/waits/perf.data"


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_sums_equal_reports(arch):
    name, options = library_input(corpus(arch, "mix-dwarf"))
    samples = reperf.open(name, **options, store=reperf.Store()).samples()
    sums = report_sums(corpus(arch, "mix-dwarf"))
    assert named_sums(duckdb.sql("select stack[1], sum(period) from samples group by 1").fetchall()) == sums
    assert named_sums((row["stack"][0], row["period"]) for row in pyarrow.table(samples).to_pylist()) == sums
    leaves = polars.DataFrame(samples).group_by(polars.col("stack").list.first()).agg(polars.sum("period"))
    assert named_sums(leaves.iter_rows()) == sums
    frame = pandas.DataFrame.from_arrow(samples)
    assert named_sums(frame.groupby(frame["stack"].str[0])["period"].sum().items()) == sums


def test_every_column_is_valid_in_every_reader():
    samples = reperf.open([WAITS, TINY], symdir=FIXTURES).samples(*reperf.COLUMNS)
    table = pyarrow.table(samples)
    table.validate(full=True)
    assert table.schema == pyarrow.schema(samples) and set(table.column_names) == set(reperf.COLUMNS)
    assert table["frames"].to_pylist() == [[frame._asdict() for frame in sample.frames] for sample in samples]
    assert polars.DataFrame(samples).shape == pandas.DataFrame.from_arrow(samples).shape == table.shape
    assert duckdb.sql("select count(*) from samples where numbers['next_pid'] = 17").fetchone()[0] == sum(
        sample.fields.get("next_pid") == 17 for sample in samples) > 0


def test_every_kind_of_result_draws_the_same_flame_graph():
    samples = reperf.open(TINY, symdir=FIXTURES).samples()
    query = duckdb.sql("select stack, sum(period)::bigint from samples group by 1 order by 1")
    results = query, query.df(), query.pl(), query.to_arrow_table(), [(row.stack, row.period) for row in samples]
    assert len({reperf.flame_graph(result).svg for result in results}) == 1


def test_notes_and_failures_come_from_duckdbs_threads(tmp_path):
    path = tmp_path / "perf.data"
    path.write_bytes(TINY.read_bytes())
    samples = reperf.open([path] * 50).samples()
    with pytest.warns(reperf.Note, match="tiny .*is missing"):
        duckdb.sql("select count(stack) from samples").fetchall()
    path.unlink()
    with pytest.raises(duckdb.Error, match="no recording"):
        duckdb.sql("select count(stack) from samples").fetchall()
    assert isinstance(samples.error, reperf.NoDataError)


def run_on_many(script):
    """The imports come first, since DuckDB swallows a Ctrl-C that meets one of its own."""
    start = f"""if True:
        import os, signal, sys, threading, duckdb, pandas, polars, pyarrow.dataset, reperf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        samples = reperf.open([{str(TINY)!r}] * 20000).samples()"""
    return subprocess.run([sys.executable, "-c", f"{start}\n{script}"], capture_output=True, text=True, timeout=120,
                          env={**os.environ, "PYTHONPATH": f"{BUILD}/python"})


@pytest.mark.parametrize("reading", ["pyarrow.table(samples)", "polars.DataFrame(samples)",
                                     "duckdb.sql('select count(stack) from samples').fetchall()"])
def test_ctrl_c(reading):
    result = run_on_many(f"threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start(); {reading}; sys.exit(0)")
    assert result.returncode in (1, -signal.SIGINT) and "KeyboardInterrupt" in result.stderr


def test_python_can_end_while_a_stream_is_still_read():
    result = run_on_many("assert len(duckdb.sql('select stack from samples limit 3').fetchall()) == 3")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    for name, fixture in {"perf.data": TINY, "old.data": TINY, "waits.data": WAITS, "sysroot": "s390x/symfs"}.items():
        (tmp_path / name).symlink_to(FIXTURES / fixture)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
    exec("".join(blocks), {})
    assert "scramble" in (tmp_path / "query.svg").read_text()
