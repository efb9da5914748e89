"""compare on a real program with planted regressions."""
import os
import re
import subprocess

import pytest

from support.program import BUILD, ROOT
from support.programs import require_perf_record
from support.regressions import REGRESSIONS, build, compare, record


@pytest.fixture(scope="module")
def recording_of(tmp_path_factory):
    folder, known = tmp_path_factory.mktemp("regressions"), {}

    def make(flags, with_waits):
        if flags not in known:
            program = build(folder / f"build{len(known)}", flags)
            known[flags] = record(program, program.with_suffix(".data"), with_waits)
        return known[flags]
    return make


# tools/compare-trials tries them all.
@pytest.mark.parametrize("name", ["dearer leaf", "caller that calls more", "new function", "lost inlining",
                                  "one thread of many", "longer wait"])
def test_the_first_finding_names_the_planted_function(recording_of, name):
    require_perf_record()
    regression = REGRESSIONS[name]
    sides = [recording_of(flags, bool(regression.view)) for flags in (regression.old, regression.new)]
    first = compare(*sides, *regression.view.split())["findings"][0]
    assert first["function"] == first["path"][-1] == regression.function
    assert first["file"].endswith("regress.c") and first["line"] > 0


def test_callers_that_frame_pointers_skip_are_no_change(tmp_path):
    require_perf_record()
    program = build(tmp_path / "program", "-fno-omit-frame-pointer -momit-leaf-frame-pointer")
    unwound, walked = record(program, tmp_path / "dwarf.data"), tmp_path / "fp.data"
    subprocess.run(["perf", "record", "-q", "-B", "-e", "cpu-clock:u", "-F", "4000", "-g", "-o", walked, program],
                   check=True, timeout=100)
    for sides in (unwound, walked), (walked, unwound):
        result = compare("--relative", *sides)
        assert any("frame pointers" in note for note in result["notes"])
        assert not {"parse", "render", "load_config", "load_data"} & {found["function"] for found in result["findings"]
                                                                      if abs(found["change"]) > 10}


def test_the_manuals_gate(tmp_path):
    """The blocks of docs/ci.md: its script, then the baseline, then the comparison."""
    require_perf_record()
    script, *steps = re.findall(r"^```bash\n(.*?)^```$", (ROOT / "docs/ci.md").read_text(), re.MULTILINE | re.DOTALL)
    (tmp_path / "profile.sh").write_text(script)
    for branch, flags in (("main", ""), ("branch", "-DPARSE_CALLS=1000")):
        (tmp_path / branch).mkdir()
        build(tmp_path / branch / "benchmark", f"{flags} -DROUNDS=200")
    result = subprocess.run(["bash", "-e", "-c", "".join(steps)], cwd=tmp_path, capture_output=True, text=True,
                            env={**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}, timeout=300)
    assert result.returncode == 3 and "--fail-above allows 5%" in result.stderr, result.stdout + result.stderr
    comment = (tmp_path / "comment.md").read_text()
    assert "mean of 5 runs" in comment and "`parse`, in its calls of `hash`" in comment
