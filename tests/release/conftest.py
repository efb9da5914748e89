import pytest

from release.programs import RELEASED

if not RELEASED.is_file():
    raise pytest.UsageError(f"{RELEASED} is missing: run scripts/build-released, or set REPERF_RELEASED")
