"""Names that only real files of other platforms show."""
import re
import struct

import pytest

from support.binaries import leaves, sampling, tool
from support.program import ARCHITECTURES, CORPUS, corpus, run
from support.stacks import names


def test_simpleperf_names_native_interpreted_and_compiled_java():
    stack = names(run("script", "-i", CORPUS / "public/simpleperf/perf_with_jit_symbol.data").stdout)[0]
    assert {"art::Monitor::Wait", "java.lang.Thread.sleep", "java.lang.Thread.run"} <= set(stack)


def test_mips_stubs(tmp_path):
    program = CORPUS / "mips64el/symfs/opt/demo/mix"
    stubs = re.findall(r": 0*([1-9a-f]\w*) +0 FUNC .* UND (\w+)", tool("readelf", "--dyn-syms", "-W", program))
    recording = sampling(program, [int(address, 16) + 4 for address, _ in stubs], arch="mips64")
    assert stubs and leaves(recording.write(tmp_path / "perf.data"), "--no-demangle")[0] == [
        f"{name}@plt" for _, name in stubs]


def without_build_ids(path):
    """Empties the first feature section, which is theirs in a recording without tracepoints."""
    data = bytearray(path.read_bytes())
    offset, size = struct.unpack_from("<QQ" if data.startswith(b"PERFILE2") else ">QQ", data, 40)
    data[offset + size + 8:offset + size + 16] = bytes(8)
    return data


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_copies_without_build_ids_raise_no_alarm(tmp_path, arch):
    _, original, *files = corpus(arch, "mix-dwarf")
    (data := tmp_path / "perf.data").write_bytes(without_build_ids(original))
    assert all(line.startswith(" ") for line in run("buildid-list", "-i", data).stdout.splitlines())
    result = run("script", "-i", data, *files, "--no-inline")
    assert "rebuilt" not in result.stderr and " main+" in result.stdout
