from support import stacks
from support.program import CORPUS, run


def test_hello_probe_needs_its_vdso():
    bundle = CORPUS / "i686"
    args = ["script", "-i", bundle / "hello-probe/perf.data", "--symfs", bundle / "symfs",
            "--kallsyms", bundle / "kallsyms"]
    assert "[vdso]" in run(*args).stderr
    run("buildid-cache", "-a", bundle / "vdso/vdso.so")
    result = run(*args)
    wanted = ["sys_close", "__kernel_vsyscall", "close", "fib", "main", "_start"]

    def runs_through(names):
        rest = iter(names)
        return all(any(name.endswith(word) for name in rest) for word in wanted)

    assert sum(map(runs_through, stacks.names(result.stdout))) == 10
    assert "missing" not in result.stderr
