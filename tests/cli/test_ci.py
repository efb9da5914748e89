"""The verdict of .ci/run can fail."""
import subprocess
import sys

import pytest

from support.program import ROOT


@pytest.mark.parametrize("step, body, summary", [
    ("ok", "pass", "2 passed, 0 failed"),
    ("ok", "pytest.skip('the kernel does not let this user record')", "1 passed, 0 failed"),
    ("ok", "pytest.skip('needs a package')", "1 passed, 1 failed"),
    ("FAILED", "assert False", "0 passed, 2 failed"),
])
def test_only_listed_skips_are_allowed(tmp_path, step, body, summary):
    (tmp_path / "steps").write_text(f"{step} suite (1 s)\n")
    (tmp_path / "test_one.py").write_text(f"import pytest\ndef test_one(): {body}\n")
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml", "suite.xml"], cwd=tmp_path, capture_output=True)
    result = subprocess.run([ROOT / ".ci/count-results", tmp_path], capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == summary
    assert (result.returncode == 0) == summary.endswith(" 0 failed")
