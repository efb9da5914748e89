"""Unwind rows and whole stacks for what compilers make."""
import subprocess

import pytest

from support import stacks
from support.program import ARCHITECTURES, FIXTURES, run
from support.programs import compile_c, record
from support.unwinding import analyser_counts, check_cfi, percent

FRAMES = """
void use(void *), stop(void) __attribute__((noreturn));
int get(int);
int small(int n) { char b[24]; use(b); return get(n) + n; }
int large(int n) { char b[5000]; use(b); return get(n) + n; }
int huge(int n) { char b[200000]; use(b); return get(n) + n; }
int dynamic(int n) { use(__builtin_alloca(n)); return get(n) + n; }
int early(int n) { if (n < 2) return n; return early(n - 1) * get(n); }
int tail(int n, int (*f)(int)) { return f(get(n)); }
int fatal(int n) { if (get(n)) stop(); return get(n) + 1; }
void endless(int n) { for (;;) n += get(n); }
int cases(int n) {
    switch (get(n)) { case 0: n += get(1); case 1: n *= get(7); case 2: n ^= get(n); case 3: n -= get(3);
                      case 4: n += get(n + 9); case 5: n |= get(n); }
    return n;
}
double floats(double x, int n) { return x * get(n) + x * get(n + 1); }
int variadic(int n, ...) {
    __builtin_va_list list; __builtin_va_start(list, n); use(&list); __builtin_va_end(list); return get(n) + 1;
}
"""
TARGETS = ["x86_64", "i686", "aarch64", "armv7a", "thumbv7a", "s390x", "riscv64", "powerpc64le", "mips64el", "mipsel",
           "mips", "loongarch64"]


@pytest.mark.parametrize("level", ["-O0", "-Os", "-O3"])
@pytest.mark.parametrize("target", TARGETS)
def test_analyser_agrees_with_clang_at_calls(tmp_path, target, level):
    """clang's CFI is exact only at calls."""
    abi = "gnueabihf" if "v7" in target else "gnuabi64" if "mips64" in target else "gnu"
    library = compile_c(tmp_path, FRAMES, f"--target={target}-linux-{abi}", level, "-fasynchronous-unwind-tables",
                        "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld", compiler="clang-19")
    counts = analyser_counts(library)
    for trial in "named-caller", "stripped-caller":
        assert sum(counts[trial].values()) > 20
        assert counts[trial]["wrong"] == 0 and percent(counts[trial], "refused") < 8, counts
    assert counts["named-caller"]["refused"] == counts["exidx"]["wrong"] == 0
    assert (counts["exidx"]["right"] > 20) == ("v7" in target)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_cfi_of_the_fixtures(arch):
    path = FIXTURES / arch / "symfs/opt/demo/tiny"
    assert check_cfi(arch, path, "eh_frame") + check_cfi(arch, path, "debug_frame") > 5


BUSY = """
#include <stdlib.h>
#include <string.h>
static volatile unsigned sink;
__attribute__((noinline)) int fib(int n) { return n < 2 ? n : fib(n - 1) + (sink++, fib(n - 2)); }
__attribute__((noinline)) int grow(int n) {
    char *p = __builtin_alloca(n); memset(p, n, n); return fib(9) + p[sink % n];
}
static int order(const void *a, const void *b) { return grow(100) ? *(const int *)a - *(const int *)b : 0; }
int main(void) {
    for (int round = 0, v[64];; round++) {
        for (int i = 0; i < 64; i++) v[i] = rand();
        qsort(v, 64, sizeof(int), order);
        if (round == 1500) exit(0);
    }
}
"""


@pytest.mark.parametrize("compiler, level", [("gcc", "-O2"), ("gcc", "-Os"), ("clang-19", "-O3")])
def test_recording_without_tables(tmp_path, compiler, level):
    program = compile_c(tmp_path, BUSY, level, "-g0", "-fno-asynchronous-unwind-tables", compiler=compiler)
    data = record(program, "-F", "4000", "-m", "8M", "--call-graph", "dwarf,4096")
    named = stacks.parse(run("script", "-i", data, "--no-inline").stdout)
    busy = [index for index, sample in enumerate(named) if sample.frames[0].name == "fib"]
    assert len(busy) > 20
    for index in busy:
        names = [frame.name for frame in named[index].frames]
        assert names[names.count("fib")] == "grow" and "main" in names and names[-1] == "_start", names
    subprocess.run(["strip", program], check=True)
    stripped = stacks.parse(run("script", "-i", data, "--no-inline").stdout)
    for index in busy:
        assert [frame.address for frame in stripped[index].frames] == [frame.address for frame in named[index].frames]
