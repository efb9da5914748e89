"""A recording of memory accesses to the variables of a small program."""
from support.programs import compile_c, symbols
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, RAW_EVENT, USER, Field, Recording

FIELDS = (DEFAULT_FIELDS | Field.ADDR | Field.DATA_SRC | Field.WEIGHT_STRUCT | Field.PHYS_ADDR
          | Field.DATA_PAGE_SIZE | Field.CODE_PAGE_SIZE | Field.TRANSACTION)
PROGRAM = """int counter __attribute__((aligned(64))) = 1;
long table[32] __attribute__((aligned(64)));
__attribute__((noipa)) int work(int x) { return table[x]; }
int main(void) { return work(counter) + 1; }
"""
HEAP, KERNEL_TEXT = 0x600000000000, 0xffffffff81000000
KALLSYMS = "".join(f"{KERNEL_TEXT + offset:x} {rest}\n" for offset, rest in [
    (0, "T _text"), (0x100, "T tick"), (0x1000, "T _etext"), (0x2000, "D jiffies"), (0x2008, "B _end")])

# Data sources as Intel's CPUs report them.
L1_HIT, L1_LOCKED, FILL_BUFFER, L3_MODIFIED, RAM, STORE = (
    0x10268100142, 0x1026a100142, 0x11868100242, 0x20668800842, 0x41a70401042, 0x10228080144)


def memory_accesses(folder, arch="x86_64", fields=FIELDS):
    """Also leaves the program and a kallsyms in folder."""
    program = compile_c(folder, PROGRAM, "-no-pie")
    at = symbols(program)
    (folder / "kallsyms").write_text(KALLSYMS)
    recording = Recording(arch)
    recording.add_event("loads", fields, type=RAW_EVENT, config=0x1cd)
    recording.features[7] = recording.pack("II", 2, 2)
    recording.mmap(-1, KERNEL_TEXT, 0x1000, "[kernel.kallsyms]_text", offset=KERNEL_TEXT, mode=MODE_KERNEL)
    recording.comm(7, "worker12-3", is_exec=True)
    recording.mmap(7, 0x401000, 0x1000, str(program), offset=0x1000)
    recording.mmap(7, 0x403000, 0x2000, str(program), offset=0x2000, protection=3)
    recording.mmap(7, HEAP, 0x10000, "[heap]", offset=HEAP, protection=3)
    for number, (function, address, source, weight, latency) in enumerate([
            ("work", at["table"] + 8, RAM, 300, 320), ("work", at["table"] + 8, RAM, 300, 320),
            ("work", at["table"] + 72, L3_MODIFIED, 120, 130), ("main", at["counter"], L1_LOCKED, 40, 44),
            ("main", HEAP + 0x48, FILL_BUFFER, 90, 95), ("main", 0x1234, STORE, 0, 0),
            ("work", at["main"], L1_HIT, 9, 44)]):
        recording.sample(7, at[function], address=address, data_source=source, cpu=number % 2,
                         weight=weight | latency << 32 | 5 << 48, physical_address=0x7000 + (address & 0xc0),
                         page_sizes=(2 << 20 if address > HEAP else 4096, 4096), transaction=0x26 * (source == STORE),
                         chain=[USER, at[function], at["main"] + 2][:2 + (function == "work")])
    recording.sample(7, KERNEL_TEXT + 0x110, address=KERNEL_TEXT + 0x2000, data_source=L1_HIT, weight=20,
                     mode=MODE_KERNEL, chain=[KERNEL, KERNEL_TEXT + 0x110])
    return recording
