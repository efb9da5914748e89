"""Output does not depend on the thread count. CI also runs this under TSan."""
import pytest

from support.program import corpus, run


@pytest.mark.parametrize("command", [
    "script", "script --stitch -F +srcline", "doctor", "report --stdio", "report --stdio --sort srcline -g none",
    "annotate --stdio -d mix", "export --format firefox -o -", "export --format jsonl -o -",
])
@pytest.mark.parametrize("arch, recording", [("x86_64", "system-wide"), ("aarch64", "compat")])
def test_output_does_not_depend_on_threads(command, arch, recording):
    results = [run(*command.split(), *corpus(arch, recording), "-j", jobs) for jobs in (1, 2, 9)]
    assert len({(result.stdout, result.stderr) for result in results}) == 1
