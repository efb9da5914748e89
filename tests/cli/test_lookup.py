"""Where binaries are found, what is refused, and the build-id cache."""
import json
import re
import shutil
import subprocess

import pytest

from support import stacks
from support.binaries import leaves, sampling, tool
from support.program import FIXTURES, run, tiny
from support.programs import compile_c, symbols
from support.synthetic import Recording

DATA = FIXTURES / "x86_64/tiny-dwarf/perf.data"
TINY = FIXTURES / "x86_64/symfs/opt/demo/tiny"
TINY_ID = "d88e9d515e69c4377c7dfb898a5b69a99482714c"
FOREIGN_TINY = FIXTURES / "aarch64/symfs/opt/demo/tiny"


def is_named(*args):
    return stacks.names(run("script", "-i", DATA, *args).stdout)[0][-1] == "_start"


def test_missing_binary_keeps_the_leaf_and_says_what_to_do():
    result = run("script", "-i", DATA)
    assert stacks.names(result.stdout) == [["[unknown]"]] * 242
    assert f"/opt/demo/tiny (build id {TINY_ID}) is missing; it affects 242 of 242" in result.stderr
    assert "--symfs" in result.stderr and "reperf doctor" in result.stderr


def test_flat_symfs(tmp_path):
    shutil.copy(TINY, tmp_path)
    assert is_named("--symfs", tmp_path)


def test_another_build_is_never_used(tmp_path):
    shutil.copy(FOREIGN_TINY, tmp_path)
    result = run("script", "-i", DATA, "--symfs", tmp_path, "-F", "unwind")
    assert set(result.stdout.split()) == {"unwind:wrong-build-id"}
    assert f"{tmp_path}/tiny has build id" in result.stderr


@pytest.mark.parametrize("arch, build_id, has_symfs, name", [
    ("x86_64", None, False, "leaf"), ("x86_64", None, True, "[unknown]"), ("x86_64", TINY_ID, True, "leaf"),
    ("aarch64", None, False, "[unknown]"),
])
def test_host_file_needs_proof(tmp_path, arch, build_id, has_symfs, name):
    recording = Recording(arch=arch)
    recording.mmap(7, 0x400000, 0x1000, str(TINY), build_id=build_id)
    recording.sample(7, symbols(TINY)["leaf"])
    symfs = ["--symfs", tmp_path] if has_symfs else []
    text = run("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "ip,sym", *symfs).stdout
    assert text.split()[1] == name


@pytest.mark.parametrize("flags", [[], ["-fcf-protection", "-Wl,-z,ibtplt"], ["-Wl,-z,now"]])
def test_plt_stubs_and_mangled_names(tmp_path, flags):
    program = compile_c(tmp_path, """
        #include <stdlib.h>
        #include <unistd.h>
        void cxx(void) __asm__("_ZN5space4workEi");
        void cxx(void) { srand(getpid()); }
        void rust(void) __asm__("_RNvCs15kBYyAo9fc_7mycrate7example");
        void rust(void) { sync(); }
        int main(void) {}""", "-no-pie", *flags)
    listing = subprocess.run(["objdump", "-d", program], capture_output=True, text=True, check=True).stdout
    stubs = {line.split()[1][1:-2]: int(line.split()[0], 16)
             for line in listing.splitlines() if line.endswith("@plt>:") and "-0x" not in line}
    recording = Recording()
    recording.mmap(7, 0x400000, 0x10000, str(program))
    for address in *stubs.values(), *(at for name, at in symbols(program).items() if name[:2] == "_R"):
        recording.sample(7, address + 1)
    recording.sample(7, symbols(program)["_ZN5space4workEi"])
    data = recording.write(tmp_path / "perf.data")

    def names(*args):
        return run("script", "-i", data, "-F", "ip,sym", *args).stdout.split()[1::2]

    assert len(stubs) >= 3 and names() == [*stubs, "mycrate::example", "space::work"]
    assert names("-v")[-1] == "space::work(int)"
    assert names("--no-demangle")[-1] == "_ZN5space4workEi"


IFUNCS = """
    void *volatile choices[2];
    static void *pick_one(void) { return choices[0]; }
    static void *pick_other(void) { return choices[1]; }
    static int one(void) __attribute__((ifunc("pick_one")));
    static int other(void) __attribute__((ifunc("pick_other")));
    int _start(void) { int first = one(); return first * other(); }"""


@pytest.mark.parametrize("form", ["-shared", "-static"])
@pytest.mark.parametrize("arch, linker", [("x86_64", "bfd"), ("x86_64", "gold"), ("x86_64", "lld"), ("x86_64", "mold"),
                                          ("i686", "bfd"), ("i686", "lld"), ("aarch64", "lld")])
def test_stub_of_an_ifunc_has_its_name(tmp_path, arch, linker, form):
    compiler, target = ("gcc", "-m32") if arch == "i686" else ("clang-19", f"--target={arch}-linux-gnu")
    program = compile_c(tmp_path, IFUNCS, target, f"-fuse-ld={linker}", "-nostdlib", "-fPIC", form, compiler=compiler)
    listing = tool("objdump", "--disassemble=_start", program)
    stubs = [int(target, 16) for target in re.findall(r"\t(?:call|bl)\s+([0-9a-f]+) <", listing)][-2:]
    data = sampling(program, stubs, arch=arch).write(tmp_path / "perf.data")
    assert leaves(data, "--symfs", "/")[0] == ["one@plt", "other@plt"]


def test_cache_add_list_and_remove(tmp_path):
    cache = ["--buildid-dir", tmp_path / "cache"]
    run("buildid-cache", *cache, "-a", TINY)
    assert run("buildid-cache", *cache, "-l").stdout == f"{TINY_ID} {TINY}\n"
    assert is_named(*cache) and not is_named()
    run("buildid-cache", *cache, "-r", TINY)
    assert not is_named(*cache)
    assert "not in the cache" in run("buildid-cache", *cache, "-r", TINY, status=1).stderr
    assert "not an ELF file" in run("buildid-cache", *cache, "-a", DATA, status=1).stderr


def test_cache_joins_a_binary_and_its_debug_file(tmp_path):
    subprocess.run(["objcopy", "--only-keep-debug", TINY, tmp_path / "tiny.debug"], check=True)
    subprocess.run(["strip", TINY, "-o", tmp_path / "tiny"], check=True)
    run("buildid-cache", "-a", f"{tmp_path}/tiny.debug,{tmp_path}/tiny")
    assert run("script", "-i", DATA).stdout == run("script", *tiny("x86_64")).stdout
    run("buildid-cache", "-P")
    assert run("buildid-cache", "-l").stdout == ""


def test_perf_reads_our_cache():
    run("buildid-cache", "-a", TINY)
    listed = subprocess.run(["perf", "buildid-cache", "-l"], capture_output=True, text=True, check=True)
    assert listed.stdout.split() == [TINY_ID, str(TINY)]


def test_we_read_perfs_cache(tmp_path):
    subprocess.run(["perf", "buildid-cache", "-a", shutil.copy(TINY, tmp_path)], check=True)
    assert is_named()


def test_buildid_list(tmp_path):
    assert run("buildid-list", "-i", DATA).stdout == (DATA.parent / "expected/buildid-list.txt").read_text()
    assert run("buildid-list", "-i", DATA, "-H").stdout == f"{TINY_ID} /opt/demo/tiny\n"
    assert run("buildid-list", "-i", TINY).stdout == f"{TINY_ID}\n"
    recording = Recording()
    recording.mmap(7, 0x1000, 0x1000, "/none/demo", build_id="ab" * 20)
    assert run("buildid-list", "-i", recording.write(tmp_path / "data")).stdout == "ab" * 20 + " /none/demo\n"


def test_doctor_names_the_file_to_fetch():
    healthy = json.loads(run("doctor", *tiny("x86_64"), "--json").stdout)
    assert (healthy["whole_stacks"], healthy["findings"]) == (242, [])
    assert healthy["named_frames"] == healthy["frames"]
    [finding] = json.loads(run("doctor", "-i", DATA, "--json").stdout)["findings"]
    assert (finding["cause"], finding["samples"], finding["build_id"]) == ("binary-missing", 242, TINY_ID)
    text = run("doctor", "-i", DATA).stdout
    assert "Whole stacks    0.0%" in text and "remedy: put the target's file under --symfs" in text
