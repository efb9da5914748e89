"""A small program that stands in for a kernel, and a recording of it."""
from support.binaries import build_id
from support.programs import compile_c, symbols
from support.synthetic import MODE_KERNEL, Feature, Recording

LINKED, SLIDE = 0xffffffff81000000, 0x5e00000
VMLINUX = """void _text(void) {}
static inline __attribute__((always_inline)) int helper(int x) { return x * 12345; }
int schedule(int x) { return helper(x) + 1; }
"""


def build_kernel(folder, source=VMLINUX):
    return compile_c(folder, source, "-nostdlib", "-static", "-fno-pie", "-mcmodel=kernel", "-fcf-protection=none",
                     f"-Wl,-Ttext={LINKED:#x},-e0,--build-id", name="vmlinux")


def kernel_recording(vmlinux):
    recording = Recording()
    recording.features[Feature.OS_RELEASE] = recording.string("6.1.0")
    recording.mmap(-1, LINKED + SLIDE, 0x1000, "[kernel.kallsyms]_text", offset=symbols(vmlinux)["_text"] + SLIDE,
                   mode=MODE_KERNEL, build_id=build_id(vmlinux))
    recording.sample(7, symbols(vmlinux)["schedule"] + SLIDE, mode=MODE_KERNEL)
    return recording
