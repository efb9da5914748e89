"""Run each cmocka program."""
import subprocess

import pytest

from support.program import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*_test.c")))
def test_unit(name):
    result = subprocess.run([BUILD / "tests/unit" / name], cwd=ROOT, capture_output=True, text=True,
                            errors="replace", timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
