"""Output does not depend on the thread count. CI also runs this under TSan."""
import pytest

from support.program import CORPUS, corpus, run


@pytest.mark.parametrize("command", [
    "script", "script --stitch -F +srcline", "doctor", "report --stdio", "report --stdio --sort srcline -g none",
    "annotate --stdio -d mix", "export --format firefox -o -", "export --format jsonl -o -",
])
@pytest.mark.parametrize("arch, recording", [("x86_64", "system-wide"), ("aarch64", "compat")])
def test_output_does_not_depend_on_threads(command, arch, recording):
    results = [run(*command.split(), *corpus(arch, recording), "-j", jobs) for jobs in (1, 2, 9)]
    assert len({(result.stdout, result.stderr) for result in results}) == 1


@pytest.mark.parametrize("command", ["report --stdio --sort recording,dso,sym", "export --format html -o -"])
def test_many_recordings_do_not_depend_on_threads(command):
    _, _, *lookups = corpus("x86_64", "mix-dwarf")
    pattern = CORPUS / "x86_64/{compat,compressed,mix-fp,threads,tiny-dwarf}/perf.data"
    results = [run(*command.split(), "-i", pattern, *lookups, "-j", jobs) for jobs in (1, 4)]
    assert len({(result.stdout, result.stderr) for result in results}) == 1
    assert "used 5 of 5" in results[0].stderr
