"""The order of the pipeline's output, on synthetic recordings."""
import pytest

from support.program import run
from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording


@pytest.mark.parametrize("jobs", [1, 2, 16])
def test_large_texts_come_out_in_order(tmp_path, jobs):
    """Shallow stacks make the batches long. Deep ones then give each more pieces than may wait at once."""
    recording, expected = Recording(), []
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(7, 0x1000, 0x1000, "/none/" + "x" * 700)
    for depth in ([1] * 768 + [100] * 256) * 2:
        chain = [0x1001 + (len(expected) + i) % 200 for i in range(depth)]
        recording.sample(7, chain[0], chain=[USER, *chain])
        expected += chain
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "ip,dso", "-j", jobs).stdout
    assert [int(line.split()[0], 16) for line in text.splitlines() if line.strip()] == expected
