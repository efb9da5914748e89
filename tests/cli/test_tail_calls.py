"""--tail-calls, on programs whose calls are known by construction."""
import gzip
import json
import re
import subprocess

import pytest

from support import stacks
from support.compiled import MACHINES, Compiled, has_gcc
from support.known_stacks import rows
from support.program import ARCHITECTURES, run, tiny
from support.programs import compile_c, record

COMMON = """#define F __attribute__((noinline)) void
extern volatile int sink;
extern void (*volatile pointer)(int);
F leaf(int), far(int), second(int);
"""
MAIN = COMMON + """volatile int sink;
void (*volatile pointer)(int);
static inline __attribute__((always_inline)) void wrapper(int x) { second(x + 1); }
F first(int x) { sink = 1; wrapper(x); }
F left(int x) { sink = 2; leaf(x); }
F right(int x) { sink = 3; leaf(x + 3); }
F either(int x) { if (sink) left(x); else right(x + 1); }
F left_on(int x) { sink = 4; second(x); }
F right_on(int x) { sink = 5; second(x + 5); }
F joining(int x) { if (sink) left_on(x); else right_on(x + 1); }
F dead_end(int x) { sink = x + 6; }
F choosing(int x) { if (sink) dead_end(x); else left(x + 1); }
F indirect(int x) { sink = 7; pointer(x); }
F before_indirect(int x) { sink = 8; indirect(x); }
F perhaps_indirect(int x) { if (sink) pointer(x); else left(x + 1); }
F ping(int x);
F pong(int x) { sink = 9; ping(x - 1); }
F ping(int x) { if (sink) pong(x); else leaf(x + 1); }
static F twin(int x) { sink = 10; left(x); }
F to_twin(int x) { sink = 11; twin(x + sink); }
F calling(int x) { leaf(x); sink = 12; }
F mixed(int x) { leaf(x); pointer(x); }
F start(int x) { sink = x; }
"""
OTHER = COMMON + """F leaf(int x) { while (sink) sink = x; }
F second(int x) { sink = 20; leaf(x + 2); }
static F twin(int x) { sink = 21; right(x); }
F far(int x) { sink = 22; twin(x + sink); }
""".replace("static F twin", "F right(int);\nstatic F twin")
# By the function that is called: those that are certain between it and `leaf`, outermost first.
CERTAIN = {
    "leaf": [],
    "first": ["first", "second"],
    "either": ["either"],
    "joining": ["joining", "second"],
    "choosing": ["choosing", "left"],
    "before_indirect": ["before_indirect", "indirect"],
    "perhaps_indirect": ["perhaps_indirect"],
    "ping": ["ping"],
    "to_twin": ["to_twin", "twin", "left"],
    "far": ["far", "twin", "right"],
    "dead_end": [],
    # A chain by frame pointers skips the caller of a leaf. These two may have been that.
    "calling": [],
    "mixed": [],
}
CALLERS = "".join(f"F from_{name}(int x) {{ {name}(x); sink = 0; }}\n" for name in CERTAIN)
# clang makes no tail calls for MIPS, and few for ppc64.
BUILDS = [("x86_64", "gcc", "-gdwarf-5"), ("x86_64", "gcc", "-gdwarf-4"), ("x86_64", "gcc", "-gsplit-dwarf"),
          ("x86_64", "clang", "-gdwarf-4"), ("x86_64", "clang", "-Os"),
          *((machine, "clang", "-gdwarf-5") for machine in ("x86_64", "aarch64", "thumb", "arm", "riscv64")),
          *((machine, "gcc", "-gdwarf-5") for machine in MACHINES
            if machine not in ("x86_64", "i686", "mips64el") and has_gcc(machine))]


def build(folder, machine="x86_64", compiler="gcc", *flags):
    program = Compiled(folder, machine, compiler, {"main.c": MAIN + CALLERS, "other.c": OTHER}, *flags)
    return program, program.record([[program.functions["leaf"].start, program.return_address(f"from_{name}")]
                                    for name in CERTAIN])


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    return build(tmp_path_factory.mktemp("tail_calls"))[1]


def restored(*args):
    """For each sample, the names of the frames that are marked, outermost first."""
    return [[frame.name for frame in reversed(sample.frames) if frame.binary == "tail-call"]
            for sample in stacks.parse(run("script", "--tail-calls", *args).stdout)]


@pytest.mark.parametrize("machine, compiler, flag", BUILDS)
def test_only_what_is_certain_is_added(tmp_path, machine, compiler, flag):
    assert dict(zip(CERTAIN, restored(*build(tmp_path, machine, compiler, flag)[1]))) == CERTAIN


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_recorded_tail_call_of_gcc(arch):
    plain = stacks.names(run("script", *tiny(arch), "--no-inline").stdout)
    wanted = [["tail_caller"] if names[0] == "tail_target" and "tail_caller" not in names else [] for names in plain]
    assert any(wanted) and restored(*tiny(arch)) == wanted


def test_a_frame_has_the_line_of_its_jump_and_its_inlined_functions(opening):
    samples = dict(zip(CERTAIN, map(json.loads, run("export", *opening, "--tail-calls", "--format",
                                                    "jsonl").stdout.splitlines())))

    def line(text, words):
        return 1 + next(index for index, line in enumerate(text.splitlines()) if words in line)

    def described(name):
        return [(frame["function"], frame.get("line"), frame.get("inlined"), frame.get("tail_call"))
                for frame in samples[name]["frames"][1:-1]]

    assert described("first") == [("second", line(OTHER, "F second(int x)"), None, True),
                                  ("wrapper", line(MAIN, "void wrapper"), True, True),
                                  ("first", line(MAIN, "F first"), None, True)]
    assert described("either") == [("either", None, None, True)], "which jump it took is not known"


def test_it_is_off_by_default(opening):
    assert {len(names) for names in stacks.names(run("script", *opening).stdout)} == {2}
    assert "tail-call" not in run("export", *opening, "--format", "svg").stdout


def test_children_and_filters(opening):
    report = ["report", *opening, "--tail-calls", "--stdio", "-q", "--sort", "sym"]
    assert f"{200 / len(CERTAIN):.2f}% 0.00% [.] second" in rows(run(*report, "-g", "none").stdout)
    assert "second (tail-call)" in run(*report).stdout
    assert restored(*opening, "--focus", "^second$") == [CERTAIN["first"], CERTAIN["joining"]]
    assert max(map(len, stacks.names(run("script", *opening, "--tail-calls", "--no-inline", "--max-stack",
                                         "3").stdout))) == 3


@pytest.mark.parametrize("form", ["folded", "svg", "speedscope", "firefox", "pprof"])
def test_exports_mark_them(opening, form):
    data = run("export", *opening, "--tail-calls", "--format", form, text=False).stdout
    assert b"second (tail-call)" in (gzip.decompress(data) if form == "pprof" else data)


def test_a_pack_lets_its_reader_choose(tmp_path):
    program, opening = build(tmp_path)
    lines = [["script", "-F", "+srcline", *flags] for flags in ([], ["--tail-calls"])]
    wanted = [run(*line, *opening).stdout for line in lines]
    run("pack", *opening, "-o", tmp_path / "first.pack")
    program.path.unlink()
    run("pack", tmp_path / "first.pack", "-o", tmp_path / "second.pack")
    for pack in "first.pack", "second.pack":
        assert [run(*line, "-i", tmp_path / pack).stdout for line in lines] == wanted


def test_a_function_without_call_sites_hides_the_rest(tmp_path):
    (tmp_path / "other.c").write_text(OTHER)
    subprocess.run(["gcc", "-O2", "-c", "other.c"], cwd=tmp_path, check=True)
    program = Compiled(tmp_path, "x86_64", "gcc", {"main.c": MAIN + CALLERS}, "other.o")
    chains = [[program.functions["leaf"].start, program.return_address(f"from_{name}")] for name in ("first", "far")]
    assert restored(*program.record(chains)) == [["first"], []]


def test_a_jump_into_folded_code_names_the_function_that_it_meant(tmp_path):
    source = COMMON + """volatile int sink;
        F leaf(int x) { sink = x; }
        F before(int x) { sink = 1; leaf(x + 1); }
        F meant(int x) { sink = 1; leaf(x + 1); }
        F after(int x) { sink = 1; leaf(x + 1); }
        F outer(int x) { sink = 2; meant(x * 2); }
        F start(int x) { outer(x); before(x); after(x); sink = 0; }"""
    program = Compiled(tmp_path, "x86_64", "clang", {"main.c": source}, "-ffunction-sections", "-Wl,--icf=all")
    assert program.functions["before"] == program.functions["meant"]
    opening = program.record([[program.functions["leaf"].start, program.return_address("start")]])
    run("pack", *opening, "-o", tmp_path / "perf.pack")
    assert restored(*opening) == restored("-i", tmp_path / "perf.pack") == [["outer", "meant"]]


def test_a_jump_that_clang_does_not_list(tmp_path):
    source = COMMON + """volatile int sink;
        F leaf(int x) { sink = x; }
        F second(int x) { sink = 1; leaf(x); }
        __attribute__((nodebug)) F hidden(int x) { sink = 2; leaf(x); }
        F either(int x) { if (sink) second(x); else hidden(x + 1); }
        F start(int x) { either(x); sink = 0; }"""
    program = Compiled(tmp_path, "x86_64", "clang", {"main.c": source})
    chain = [program.functions["leaf"].start, program.return_address("start")]
    assert restored(*program.record([chain])) == [["either"]]


@pytest.mark.parametrize("compiler, graph, flag", [("gcc", "dwarf", "-fplt"), ("clang-19", "fp", "-fplt"),
                                                   ("gcc", "dwarf", "-fno-plt")])
def test_through_libraries_that_have_no_samples(tmp_path, compiler, graph, flag):
    def compile_one(name, source, *flags):
        return compile_c(tmp_path, source, flag, "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", *flags,
                         name=name, compiler=compiler)

    inner = compile_one("inner.so", "void spin(int n) { volatile int i; for (i = 0; i < n;) i++; }", "-shared", "-fPIC")
    outer = compile_one("outer.so", "void spin(int); void passing(int n) { spin(n + 1); }", "-shared", "-fPIC", inner)
    program = compile_one("program", """void passing(int);
        __attribute__((noinline)) void own(int n) { passing(n + 1); }
        int main(int count, char **words) { own(count * 30000000); return 0; }""", outer)
    text = run("script", "-i", record(program, "--call-graph", graph), "--tail-calls").stdout
    spinning = [names[:4] for names in stacks.names(text) if names[0] == "spin"]
    assert spinning.count(["spin", "passing", "own", "main"]) >= max(1, len(spinning) - 1)


@pytest.mark.parametrize("name", ["first", "either", "joining", "choosing", "to_twin", "far"])
def test_all_that_gdb_shows_is_there(tmp_path, name):
    (tmp_path / "other.c").write_text(OTHER)
    program = compile_c(tmp_path, f"{MAIN}{CALLERS} int main(void) {{ from_{name}(0); return sink; }}",
                        tmp_path / "other.c")
    backtrace = subprocess.run(["gdb", "-nx", "-batch", "-ex", "break leaf", "-ex", "run", "-ex", "bt", program],
                               capture_output=True, text=True).stdout
    shown = re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) ", backtrace, re.M)
    assert shown[0] == "leaf" and shown[-2:] == [f"from_{name}", "main"]
    assert set(shown[1:-2]) - {"wrapper"} <= set(CERTAIN[name])
