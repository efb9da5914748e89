"""vmlinux, modules, kcore and BPF programs, with small programs standing in for a kernel."""
import os
import re
import shutil
import struct

import pytest

from support.binaries import build_id, leaves, tool
from support.kernels import LINKED, SLIDE, VMLINUX, build_kernel, kernel_recording
from support.namespaces import unshare
from support.program import run
from support.programs import compile_c, symbols
from support.synthetic import DEFAULT_FIELDS, KERNEL, MODE_KERNEL, Field, Recording

MODULE_BASE, BPF_BASE = 0xffffffffc0100000, 0xffffffffc0200000
BPF_PROGRAMS = 25
MODULE = """int probe(int x) { return x * 4321; }
__attribute__((section(".init.text"))) int setup(void) { return 1; }
__attribute__((section(".text.late"), aligned(64))) int late(int x) { return x * 777; }
"""
MODULE_PATH = "/lib/modules/6.1.0/kernel/my-driver.ko"
MOV_0x1234 = b"\xb8\x34\x12\x00\x00\xc3"


def kallsyms_of(vmlinux, slide=SLIDE):
    return "".join(f"{symbols(vmlinux)[name] + slide:x} T {name}\n" for name in ("_text", "schedule"))


def lines(data, *args):
    return leaves(data, *args, fields="ip,sym,srcline")


def annotate(data, *args):
    return run("annotate", "--stdio", "-i", data, *args).stdout


@pytest.fixture
def vmlinux(tmp_path):
    return build_kernel(tmp_path)


@pytest.fixture
def data(tmp_path, vmlinux):
    return kernel_recording(vmlinux).write(tmp_path / "perf.data")


def test_vmlinux_gives_lines_inlines_and_code_despite_kaslr(vmlinux, data):
    assert lines(data, "-k", vmlinux) == (["schedule vmlinux.c:2"], "")
    listing = annotate(data, "-k", vmlinux)
    assert "helper" in listing and "100.00" in next(line for line in listing.splitlines() if "$0x3039" in line)


def test_vmlinux_of_another_build_is_refused(tmp_path, data):
    names, notes = leaves(data, "-k", build_kernel(tmp_path, VMLINUX + "void more(void) {}"))
    assert names == ["[unknown]"] and "-k is not used" in notes


@pytest.mark.parametrize("bounds, is_doubted", [({"_etext": 0x1000}, False), ({"_etext": 0x800}, True),
                                                ({"_etext": 0x800, "_edata": 0x1000}, False),
                                                ({"_etext": 0x800, "_edata": 0x2000}, True)])
def test_kallsyms_of_another_kernel_is_noticed(tmp_path, vmlinux, data, bounds, is_doubted):
    lines = "".join(f"{LINKED + offset:x} D {name}\n" for name, offset in bounds.items())
    (tmp_path / "list").write_text(kallsyms_of(vmlinux, slide=0) + lines)
    assert ("another size" in leaves(data, "--kallsyms", tmp_path / "list")[1]) == is_doubted


def test_stripped_vmlinux_takes_names_from_kallsyms(tmp_path, vmlinux, data):
    (tmp_path / "list").write_text(kallsyms_of(vmlinux, slide=0x200000))
    tool("strip", vmlinux)
    options = ["-k", vmlinux, "--kallsyms", tmp_path / "list"]
    assert leaves(data, *options) == (["schedule"], "") and "$0x3039" in annotate(data, *options)


@pytest.mark.parametrize("where", ["root/usr/lib/debug/boot/vmlinux-6.1.0", "root/lib/modules/6.1.0/build/vmlinux",
                                   "root/vmlinux", "cache/.build-id/{}/{}/elf"])
def test_vmlinux_is_found(tmp_path, vmlinux, data, where):
    path = tmp_path / where.format(build_id(vmlinux)[:2], build_id(vmlinux)[2:])
    path.parent.mkdir(parents=True)
    (tmp_path / "root").mkdir(exist_ok=True)
    vmlinux.rename(path)
    assert leaves(data, "--symfs", tmp_path / "root", "--buildid-dir", tmp_path / "cache") == (["schedule"], "")


def test_vmlinux_is_opened_only_when_lines_are_asked_for(tmp_path, vmlinux):
    recording = Recording()
    recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
    recording.mmap(-1, LINKED, 0x1000, "[kernel.kallsyms]_text", offset=LINKED, mode=MODE_KERNEL)
    recording.sample(7, 0, mode=MODE_KERNEL, chain=[KERNEL, symbols(vmlinux)["schedule"]])
    (tmp_path / "kallsyms").write_text(kallsyms_of(vmlinux, slide=0))
    script = ["script", "-i", recording.write(tmp_path / "perf.data"), "--symfs", tmp_path]
    plain = run(*script).stdout
    assert "schedule" in plain and "helper" not in plain
    assert "helper" in run(*script, "--inline").stdout


def test_label_in_vmlinux_is_a_name_as_in_kallsyms(tmp_path):
    vmlinux = build_kernel(tmp_path, VMLINUX + 'void entry(void) { __asm__("nop; .globl saved; saved: nop"); }')
    recording = kernel_recording(vmlinux)
    for name in "entry", "saved":
        recording.sample(7, symbols(vmlinux)[name] + SLIDE, mode=MODE_KERNEL)
    assert leaves(recording.write(tmp_path / "perf.data"), "-k", vmlinux)[0] == ["schedule", "entry", "saved"]


def module_recording(folder, vmlinux, path, late_offset=64, source=MODULE):
    module = folder / "module.ko"
    tool("ld", "-r", "--build-id", "--unique=.text.*", compile_c(folder, source, "-c", name="driver"), "-o", module)
    recording = kernel_recording(vmlinux)
    recording.mmap(-1, MODULE_BASE, 0x1000, path, mode=MODE_KERNEL, build_id=build_id(module))
    for offset in (0, late_offset):
        recording.sample(7, MODULE_BASE + offset, mode=MODE_KERNEL)
    return recording.write(folder / "perf.data"), module


@pytest.mark.parametrize("path, suffix, packer", [
    (MODULE_PATH, "", "cat"), (MODULE_PATH + ".xz", ".xz", "xz"), (MODULE_PATH + ".zst", ".zst", "zstd"),
    (MODULE_PATH, ".gz", "gzip"), (MODULE_PATH + ".xz", "", "cat"), ("[my-driver]", "", "cat"),
])
def test_module(tmp_path, vmlinux, path, suffix, packer):
    data, module = module_recording(tmp_path, vmlinux, path)
    tool("sh", "-c", f"{packer} < {module} > {tmp_path}/my-driver.ko{suffix}")
    assert lines(data, "--symfs", tmp_path) == (["schedule vmlinux.c:2", "probe driver.c:1", "late driver.c:3"], "")
    assert "$0x309" in annotate(data, "--symfs", tmp_path, "-s", "late")


@pytest.mark.parametrize("packer", ["xz", "zstd", "gzip"])
def test_cut_module_costs_only_its_own_names(tmp_path, vmlinux, packer):
    data, module = module_recording(tmp_path, vmlinux, MODULE_PATH)
    tool("sh", "-c", f"{packer} < {module} | head -c 300 > {tmp_path}/my-driver.ko")
    names, notes = leaves(data, "--symfs", tmp_path)
    assert names == ["schedule", "[unknown]", "[unknown]"] and "my-driver.ko is damaged" in notes


def test_kallsyms_says_where_a_modules_sections_were(tmp_path, vmlinux):
    data, module = module_recording(tmp_path, vmlinux, MODULE_PATH, late_offset=0x400)
    module.rename(tmp_path / "my-driver.ko")
    (tmp_path / "kallsyms").write_text(kallsyms_of(vmlinux) + f"{MODULE_BASE:x} t probe\t[my_driver]\n"
                                       f"{MODULE_BASE + 0x400:x} t late\t[my_driver]\n")
    assert lines(data, "--symfs", tmp_path)[0][1:] == ["probe driver.c:1", "late driver.c:3"]


@pytest.mark.parametrize("place", ["usr" + MODULE_PATH, "usr/lib/debug" + MODULE_PATH])
def test_module_of_an_unpacked_package(tmp_path, vmlinux, place):
    data, module = module_recording(tmp_path, vmlinux, MODULE_PATH + ".xz")
    (tmp_path / place).parent.mkdir(parents=True)
    module.rename(tmp_path / place)
    assert lines(data, "--symfs", tmp_path) == (["schedule vmlinux.c:2", "probe driver.c:1", "late driver.c:3"], "")


def foreign_module(folder, target, source, offset=0):
    """The arguments that open a sample at an offset of it."""
    compile_c(folder, source, "-c", "-fno-pic", f"--target={target}-linux-gnu", name="driver.ko", compiler="clang-19")
    recording = Recording(arch=target, big_endian=target == "s390x")
    recording.mmap(-1, MODULE_BASE, 0x1000, "[driver]", mode=MODE_KERNEL)
    recording.sample(7, MODULE_BASE + offset, mode=MODE_KERNEL)
    return [recording.write(folder / "perf.data"), "--symfs", folder]


@pytest.mark.parametrize("target", ["x86_64", "i686", "aarch64", "armv7l", "s390x", "ppc64le"])
def test_calls_of_a_module_have_their_targets(tmp_path, target):
    listing = annotate(*foreign_module(tmp_path, target, """
        int lock(void), unlock(void);
        __attribute__((noinline, section(".text.unlikely"))) int fail(void) { return unlock() + 1; }
        int probe(void) { int a = lock(), b = fail(); return a * b * unlock(); }"""))
    assert re.findall(r" <(\w+)>$", listing, re.MULTILINE) == ["lock", "fail", "unlock"]


def test_code_behind_a_modules_stubs_is_placed_by_kallsyms_alone(tmp_path):
    arguments = foreign_module(tmp_path, "aarch64", """
        __asm__(".section .plt, \\"ax\\"; .byte 0; .text");
        __attribute__((section(".text.own"))) int first(int x) { return x * 4321; }
        __attribute__((section(".text.own"))) int second(int x) { return x * 777; }""", offset=0x10)
    names, notes = leaves(*arguments)
    assert names == ["[unknown]"] and "does not tell where the kernel put its code" in notes and "--kallsyms" in notes
    (tmp_path / "kallsyms").write_text(f"{LINKED:x} T _text\n{MODULE_BASE + 0x10:x} t first\t[driver]\n")
    assert lines(*arguments)[0] == ["first driver.ko.c:3"]


def write_kcore(folder, vmlinux, slide=SLIDE):
    folder.mkdir(parents=True)
    start = symbols(vmlinux)["schedule"] + slide
    (folder / "kallsyms").write_text(kallsyms_of(vmlinux, slide) + f"{start + len(MOV_0x1234):x} T next\n")
    (folder / "kcore").write_bytes(kcore_with(start, MOV_0x1234))


def kcore_with(start, code):
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HHI3QI6H", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    return header + struct.pack("<II6Q", 1, 7, 120, start, 0, len(code), len(code), 1) + code


def test_kcore_of_the_recording(tmp_path, vmlinux, data):
    write_kcore(tmp_path / "recording/kcore_dir", vmlinux)
    data.rename(tmp_path / "recording/data")
    listing = annotate(tmp_path / "recording")
    assert "$0x1234" in listing
    run("archive", tmp_path / "recording/")
    shutil.rmtree(tmp_path / "recording")
    assert annotate(tmp_path / "recording.tar.zst") == listing


def test_module_in_kcore_names_its_calls_into_the_kernel(tmp_path, vmlinux):
    (folder := tmp_path / "recording/kcore_dir").mkdir(parents=True)
    recording = kernel_recording(vmlinux)
    recording.mmap(-1, MODULE_BASE, 0x1000, "[driver]", mode=MODE_KERNEL)
    for offset in 0, 0x10:
        recording.sample(7, MODULE_BASE + offset, mode=MODE_KERNEL)
    recording.write(folder.parent / "data")
    (folder / "kallsyms").write_text(kallsyms_of(vmlinux) + f"{MODULE_BASE + 0x10:x} t probe\t[driver]\n")
    distance = symbols(vmlinux)["schedule"] + SLIDE - (MODULE_BASE + 0x15)
    (folder / "kcore").write_bytes(kcore_with(MODULE_BASE + 0x10, struct.pack("<BiB", 0xe8, distance, 0xc3)))
    assert leaves(folder.parent)[0] == ["schedule", "[unknown]", "probe"]
    assert "<schedule>" in annotate(folder.parent, "-s", "probe")


def test_cached_kcore_of_the_right_boot(tmp_path, home, vmlinux, data):
    copies = home / ".debug/[kernel.kcore]" / build_id(vmlinux)
    write_kcore(copies / "2024010100000000", vmlinux)
    write_kcore(copies / "2025010100000000", vmlinux, slide=0x200000)
    assert "$0x1234" in annotate(data)
    run("archive", data)
    shutil.rmtree(copies)
    assert "$0x1234" in annotate(f"{data}.tar.zst")


def test_archive_holds_vmlinux_and_modules(tmp_path, vmlinux):
    data, module = module_recording(tmp_path, vmlinux, MODULE_PATH + ".xz")
    tool("xz", module.rename(tmp_path / "my-driver.ko"))
    options = ["--symfs", tmp_path, "-k", vmlinux.rename(tmp_path / "kernel")]
    expected = lines(data, *options)
    run("archive", data, *options)
    assert lines(f"{data}.tar.zst") == expected and "late driver.c:3" in expected[0]


def test_bpf_program_with_two_functions(tmp_path):
    recording = Recording()
    recording.ksymbol(BPF_BASE + 0x100, 6, "bpf_prog_0123456789abcdef_second")
    recording.sample(7, BPF_BASE + 0x100, mode=MODE_KERNEL)
    saved = (b"\x90\xc3" + MOV_0x1234) + struct.pack("<QQII", BPF_BASE, BPF_BASE + 0x100, 2, 6)
    info = struct.pack("<16xI4xQ72xIIQQ", 8, 0, 2, 2, 8, 24)
    recording.features[BPF_PROGRAMS] = struct.pack("<IIIQ", 1, len(info), len(saved), 0b11001) + info + saved
    listing = annotate(recording.write(tmp_path / "perf.data"))
    assert "bpf_prog_0123456789abcdef_second" in listing and "$0x1234" in listing


def module_list(vmlinux, base, names, slide=SLIDE):
    return kallsyms_of(vmlinux, slide) + "".join(
        f"{base + 64 * index:x} t {name}\t[my_driver]\n" for index, name in enumerate(names))


def cache_kallsyms(home, vmlinux, text):
    identity = build_id(vmlinux)
    (entry := home / ".debug/.build-id" / identity[:2] / identity[2:]).mkdir(parents=True)
    (entry / "kallsyms").write_text(text)
    return entry / "kallsyms"


def running_kernel(folder, vmlinux, kallsyms, module_id):
    """A launcher under which /proc and /sys describe this kernel."""
    for path, identity in {"kernel/notes": build_id(vmlinux),
                           "module/my_driver/notes/.note.gnu.build-id": module_id}.items():
        (folder / "sys" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "sys" / path).write_bytes(struct.pack("=III4s", 4, 20, 3, b"GNU") + bytes.fromhex(identity))
    (folder / "running").write_text(kallsyms)
    mounts = f"mount --bind {folder}/sys /sys && mount --bind {folder}/running /proc/kallsyms"
    return [*unshare(), "sh", "-c", mounts + ' && exec "$@"', "-"]


@pytest.mark.parametrize("base, slide", [(MODULE_BASE, 0), (MODULE_BASE, SLIDE), (MODULE_BASE - 0x1000, SLIDE)],
                         ids=["rebooted", "rebuilt", "moved"])
def test_running_kernel_names_a_module_rather_than_the_cache(tmp_path, home, vmlinux, base, slide):
    data, module = module_recording(tmp_path, vmlinux, "[my_driver]")
    cache_kallsyms(home, vmlinux, module_list(vmlinux, base, ["stale", "staler"], slide))
    launcher = running_kernel(tmp_path, vmlinux, module_list(vmlinux, MODULE_BASE, ["probe", "late"]), build_id(module))
    assert leaves(data, launcher=launcher) == (["schedule", "probe", "late"], "")
    run("archive", data, launcher=launcher)
    assert leaves(f"{data}.tar.zst") == (["schedule", "probe", "late"], "")


def test_module_that_was_reloaded_since_has_no_names_from_the_running_kernel(tmp_path, vmlinux):
    data, _ = module_recording(tmp_path, vmlinux, "[my_driver]")
    launcher = running_kernel(tmp_path, vmlinux, module_list(vmlinux, MODULE_BASE, ["newer", "newest"]), "ab" * 20)
    names, notes = leaves(data, launcher=launcher)
    assert names == ["schedule", "[unknown]", "[unknown]"] and "another load" in notes


def test_cached_list_of_a_module_elsewhere_lends_no_names(tmp_path, home, vmlinux):
    data, _ = module_recording(tmp_path, vmlinux, "[my_driver]")
    cache_kallsyms(home, vmlinux, module_list(vmlinux, MODULE_BASE - 0x1000, ["stale"]))
    assert leaves(data)[0] == ["schedule", "[unknown]", "[unknown]"]


def test_module_file_overrules_an_older_cached_list(tmp_path, home, vmlinux):
    data, module = module_recording(tmp_path, vmlinux, "[my_driver]")
    os.utime(cache_kallsyms(home, vmlinux, module_list(vmlinux, MODULE_BASE, ["late", "probe"])), (1, 1))
    assert "older than the recording" in leaves(data)[1]
    module.rename(tmp_path / "my_driver.ko")
    assert leaves(data, "--symfs", tmp_path) == (["schedule", "probe", "late"], "")


def test_cached_list_needs_the_kernels_address(tmp_path, home, vmlinux):
    recording = Recording()
    recording.mmap(-1, 0, 0, "[kernel.kallsyms]_text", mode=MODE_KERNEL, build_id=build_id(vmlinux))
    recording.sample(7, symbols(vmlinux)["schedule"] + SLIDE, mode=MODE_KERNEL)
    cache_kallsyms(home, vmlinux, kallsyms_of(vmlinux, SLIDE - 0x1000))
    names, notes = leaves(recording.write(tmp_path / "perf.data"))
    assert names == ["[unknown]"] and "may be of another boot" in notes
