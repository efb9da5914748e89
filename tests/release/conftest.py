from release.programs import RELEASED
from support.program import require_corpus

require_corpus()
if not RELEASED.is_file():
    raise FileNotFoundError(f"{RELEASED} is missing: run scripts/build-released, or set REPERF_RELEASED")
