"""`script`'s fields for memory accesses. The expected texts are those of perf 7.3."""
import subprocess

import pytest

from support.packs import assert_pack_answers_alike
from support.program import run
from support.synthetic import DEFAULT_FIELDS, HARDWARE, RAW_EVENT, Field, Recording

FIELDS = (DEFAULT_FIELDS | Field.ADDR | Field.DATA_SRC | Field.WEIGHT_STRUCT | Field.PHYS_ADDR
          | Field.DATA_PAGE_SIZE | Field.CODE_PAGE_SIZE)
PAGE_FAULTS = 2


def script(tmp_path, recording, *args):
    result = run("script", "-i", recording.write(tmp_path / "perf.data"), *args)
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("arch", ["x86_64", "s390x"])
def test_data_source(tmp_path, arch):
    texts = {
        0x1e05080021: "|OP N/A|LVL N/A|SNP N/A|TLB N/A|LCK N/A|BLK N/A",
        0x2a100142: "|OP LOAD|LVL L1 hit|SNP None|TLB L1 hit|LCK Yes|BLK N/A",
        0x183a00000084: "|OP STORE|LVL Remote socket, same board RAM miss|SNP N/A|TLB N/A|LCK No|BLK N/A",
        0x640d0800c40: "|OP No|LVL L2 or L3 hit|SNP HitM or Fwd|TLB L2 or Walker miss|LCK No|BLK Data Addr",
    }
    recording = Recording(arch)
    recording.add_event("loads", FIELDS)
    for source in texts:
        recording.sample(7, 0x10, data_source=source)
    assert script(tmp_path, recording, "-F", "data_src") == [f"{key:x} {text}" for key, text in texts.items()]


@pytest.mark.parametrize("kind, expected", [
    (HARDWARE, "10 [unknown] ([unknown])"),
    (RAW_EVENT, "20 2 |OP LOAD|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK N/A 3 4 5 10 [unknown] ([unknown]) 77 2M 4K"),
])
def test_a_raw_event_shows_them_by_default(tmp_path, kind, expected):
    recording = Recording()
    recording.add_event("loads", FIELDS, type=kind)
    recording.sample(7, 0x10, address=0x20, data_source=2, weight=3 | 4 << 32 | 5 << 48,
                     physical_address=0x77, page_sizes=(2 << 20, 4096))
    assert script(tmp_path, recording)[0].split("loads: ")[1] == expected


def test_a_faults_address_is_named(tmp_path):
    library = tmp_path / "lib.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], check=True,
                   input=b"const char table[64] = {1}; int code(void) { return 1; }")
    lines = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout.splitlines()
    at = {line.split()[2]: int(line.split()[0], 16) for line in lines if len(line.split()) == 3}
    recording = Recording(arch=None)
    recording.add_event("page-faults", FIELDS, config=PAGE_FAULTS)
    recording.mmap(7, 0x100000, 0x100000, str(library), protection=1)
    for address in 0x100000 + at["table"] + 8, 0x100000 + at["code"], 0x30:
        recording.sample(7, 0x10, address=address)
    assert [line.split(" ", 1)[1] for line in script(tmp_path, recording, "-F", "addr,sym,symoff,dso")] == [
        f"table+0x8 ({library})", f"code+0x0 ({library})", "[unknown] ([unknown])"]
    assert_pack_answers_alike(tmp_path, ["-i", tmp_path / "perf.data"], [["script", "-F", "addr,sym,symoff,dso"]])
