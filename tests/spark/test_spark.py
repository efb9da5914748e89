"""spark.read.format("reperf") on a cluster. scripts/test-python gets Spark, and runs this."""
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions

from support.cluster import Cluster, kill, wait_until
from support.program import ARCHITECTURES, FIXTURES, ROOT, corpus, run
from support.sums import named_sums, report_sums

COPIES = 25
TINY = FIXTURES / "s390x/tiny-dwarf/perf.data"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("spark"))
    try:
        cluster.start(worker_count=2)
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    for arch in ARCHITECTURES:
        run("archive", *corpus(arch, "mix-dwarf"), "-o", folder / f"{arch}.tar.zst")
    return folder


def load(cluster, path, **options):
    return cluster.spark.read.format("reperf").options(**options).load(str(path))


def sums_of(samples):
    return named_sums(samples.groupBy(samples.stack[0]).agg(functions.sum("period")).collect())


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_sums_equal_reports(cluster, archives, arch):
    assert sums_of(load(cluster, archives / f"{arch}.tar.zst")) == report_sums(corpus(arch, "mix-dwarf"))


def test_options_and_columns(cluster):
    samples = load(cluster, TINY, symdir=str(FIXTURES), inline="false", columns="function,frames,ip,timestamp")
    assert samples.columns == ["function", "frames", "ip", "timestamp"]
    rows = samples.collect()
    assert len(rows) == 176 and "leaf" in {row.function for row in rows}
    assert not any(frame.inlined for row in rows for frame in row.frames)


def test_small_recordings_share_a_partition(cluster, archives):
    assert load(cluster, archives).rdd.getNumPartitions() < len(ARCHITECTURES)
    assert load(cluster, archives, partition_size="1").rdd.getNumPartitions() == len(ARCHITECTURES)


def test_a_bad_recording_fails_the_job_only_on_request(cluster, tmp_path):
    (tmp_path / "good.data").write_bytes(TINY.read_bytes())
    (tmp_path / "bad.data").write_bytes(TINY.read_bytes()[:60])
    assert load(cluster, tmp_path).count() == 176
    bad, good = load(cluster, tmp_path, table="recordings").orderBy("path").collect()
    assert (bad.is_bad, bad.samples, good.is_bad, good.samples) == (True, 0, False, 176)
    assert "bad.data" in bad.notes[-1]
    with pytest.raises(PySparkException, match="bad.data"):
        load(cluster, tmp_path, mode="failfast").count()


def test_a_wrong_option_is_no_bad_recording(cluster):
    with pytest.raises(PySparkException, match="nowhere"):
        load(cluster, TINY, symdir="/nowhere").count()


def test_the_manuals_examples_run(cluster, tmp_path):
    (tmp_path / "symbols").symlink_to(FIXTURES / "s390x/symfs")
    (tmp_path / "recordings").mkdir()
    (tmp_path / "recordings/perf.data").write_bytes(TINY.read_bytes())
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/spark.md").read_text(), re.MULTILINE | re.DOTALL)
    exec("".join(blocks).replace("/mnt", str(tmp_path)), {"spark": cluster.spark})
    assert "scramble" in (tmp_path / "leaf.svg").read_text()


def test_totals_outlast_the_loss_of_a_worker(cluster, archives, tmp_path):
    """It comes last, since the cluster is smaller afterwards."""
    wanted = Counter()
    for arch in ARCHITECTURES:
        wanted.update({name: COPIES * period for name, period in report_sums(corpus(arch, "mix-dwarf")).items()})
        for copy in range(COPIES):
            os.link(archives / f"{arch}.tar.zst", tmp_path / f"{copy}-{arch}.tar.zst")
    tracker = cluster.spark.sparkContext.statusTracker()

    def files_read():
        return max((tracker.getStageInfo(stage).numCompletedTasks for stage in tracker.getActiveStageIds()), default=0)

    with ThreadPoolExecutor() as pool:
        sums = pool.submit(sums_of, load(cluster, tmp_path, partition_size="1"))
        wait_until(lambda: files_read() >= COPIES * len(ARCHITECTURES) // 2)
        kill(cluster.workers[0])
        assert not sums.done()
        assert sums.result() == dict(wanted)
