"""perf's settings, advice for commands that we lack, and what is generated from the option table."""
import json
import re
import subprocess

import pytest

from support.program import BUILD, FIXTURES, run, tiny
from support.synthetic import Recording


def report(*args, **options):
    return run("report", "--stdio", *tiny("x86_64"), *args, **options)


def shell(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["record", "stat", "top", "mem", "sched"])
def test_perfs_jobs(name):
    without_perf = run(name, "-g", status=2, env={"PATH": "/nonexistent"})
    assert re.search(f"perf's job.*try: perf {name}", without_perf.stderr)


@pytest.mark.parametrize("name, advice", [
    ("recrod", "the nearest, record, is perf's job"), ("reprot", "mean report?"), ("ann", "mean annotate?"),
    ("xyzzy", "'xyzzy'; --help"),
])
def test_a_mistyped_command_gets_only_a_near_one(name, advice):
    assert advice in run(name, status=2).stderr


def test_settings_are_defaults(home):
    plain = report().stdout
    expected = report("--no-children", "--sort", "sym,dso", "-g", "flat,caller,5").stdout
    (home / ".perfconfig").write_bytes(
        b'\xef\xbb\xbf# mine\r\n[Report]\r\n\tchildren = no ; why\r\n\tsort_order = "sym,dso"\r\n[top]\r\n'
        b"\tchildren = maybe\r\n[call-graph]\r\n\tprint-type = flat\r\n\torder=caller\r\n\tthreshold = 5")
    assert report().stdout == expected != plain
    assert report("--children", "--sort", "comm,dso,sym", "-g", "graph,0.5").stdout == plain


def test_annotates_settings_yield_to_flags_and_spare_other_formats(home):
    commands = [["annotate", "-n", "leaf"], ["export", "--format", "folded"]]
    expected = [run(*command, *tiny("x86_64")).stdout for command in commands]
    (home / ".perfconfig").write_text("[annotate]\nobjdump = objdump\nshow_total_period = true\n")
    assert [run(*command, *tiny("x86_64")).stdout for command in commands] == expected


def test_call_graph_settings_suit_a_recording_without_stacks(home, tmp_path):
    recording = Recording()
    recording.sample(7, 0x1000)
    args = ["report", "--stdio", "-i", recording.write(tmp_path / "perf.data")]
    plain = run(*args).stdout
    (home / ".perfconfig").write_text("[call-graph]\norder = caller\n")
    assert run(*args).stdout == plain


def test_cache_setting_and_a_bad_value(home, tmp_path):
    (home / ".perfconfig").write_text(f"[buildid]\ndir = {tmp_path}\n[report]\nchildren = maybe\n")
    run("buildid-cache", "-a", FIXTURES / "x86_64/symfs/opt/demo/tiny")
    assert (tmp_path / ".build-id").is_dir()
    assert ".perfconfig:4: report.children takes true or false" in report(status=1).stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    shell("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", root)
    return next(root.rglob("bin/reperf")).parents[1]


def test_man_pages_have_every_option(prefix):
    for name in shell(prefix / "bin/reperf", "generate", "commands").split():
        page = subprocess.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=200n",
                               prefix / f"share/man/man1/reperf-{name}.1"], capture_output=True, text=True)
        options = re.findall(r"^  (?:-., |    )(--\S+)", run(name, "--help").stdout, re.MULTILINE)
        assert options and all(option in page.stdout for option in options) and page.stderr == ""


def test_meson_knows_every_installed_file_and_so_can_uninstall_it(prefix):
    known = json.loads(shell("meson", "introspect", "--installed", BUILD)).values()
    files = [path for path in prefix.rglob("*") if path.is_file() and "docs" not in path.relative_to(prefix).parts]
    assert len(files) == sum(not path.endswith("/docs") for path in known)


def test_bash_completion(prefix):
    def complete(*words):
        program = 'source "$0"; COMP_WORDS=(reperf "$@"); COMP_CWORD=$#; _reperf; echo "${COMPREPLY[@]}"'
        return shell("bash", "-c", program, prefix / "share/bash-completion/completions/reperf", *words).split()

    assert complete("ann") == ["annotate"]
    assert complete("script", "--no-in") == ["--no-inline"]
    assert complete("evlist", "--symf") == []


def test_fish_completion(prefix):
    program = "source $argv[1]; complete -C 'reperf ann'; complete -C 'reperf script --symf'"
    lines = shell("fish", "--no-config", "-c", program, prefix / "share/fish/vendor_completions.d/reperf.fish")
    assert [line.split("\t")[0] for line in lines.splitlines()] == ["annotate", "--symfs"]


def test_zsh_completion(prefix, terminal, home):
    (home / ".zshrc").write_text(f"""fpath=({next(prefix.glob("share/zsh/*"))} $fpath); PS1='ready>'
        autoload compinit; compinit -u -D; reperf() {{ echo got-$1:$2; }}""")
    terminal.tmux("new-session", "-d", "env", f"ZDOTDIR={home}", "zsh", "--no-global-rcs")
    # Keys that come before the prompt may be lost.
    terminal.expect("ready>")
    terminal.press("reperf scr", "Tab", "--stit", "Tab", "Enter")
    terminal.expect("got-script:--stitch")


@pytest.mark.parametrize("command, flag, name", [
    ("script", "-l", "-l"), ("script", "--dlf", "--dlfilter"), ("report", "--thr", "--threads"),
    ("report", "--no-gt", "--gtk"),
])
def test_a_short_form_of_an_unsupported_flag_is_refused_as_such(command, flag, name):
    assert f"{name} is an option of perf" in run(command, flag, status=2).stderr


def test_options_before_the_command(tmp_path):
    recording, symfs = tiny("x86_64")[:2], tiny("x86_64")[3]
    run("--buildid-dir", tmp_path, "buildid-cache", "-a", symfs / "opt/demo/tiny")
    assert " main+" not in run("script", *recording).stdout
    assert " main+" in run(f"--buildid-dir={tmp_path}", "--no-pager", "script", *recording).stdout
    assert "after the command" in run("--buildid-dir", status=2).stderr


@pytest.mark.parametrize("layout", ["flat", "hierarchy"])
def test_symfs_with_a_layout(layout):
    *args, symfs = tiny("x86_64")
    assert run("script", *args, f"{symfs},{layout}").stdout == run("script", *args, symfs).stdout


def test_reports_operand_is_a_filter():
    assert report("recu").stdout == report("--symbol-filter", "recu").stdout != report().stdout
    assert "-i FILE" in run("report", tiny("x86_64")[1], status=2).stderr


def test_a_quiet_report_has_no_summary():
    args = ["report", "--stdio", *tiny("x86_64")[:2]]
    assert "is missing" in run(*args).stderr and run(*args, "-q").stderr == ""


def test_one_letter_is_a_key_before_it_is_a_sum():
    assert report("--sort", "p,s").stdout == report("--sort", "pid,symbol").stdout


def test_the_heading_names_the_time_slices():
    assert "'cpu-clock' (time slices: 0%-50%)\n" in report("--time", "0%-50%").stdout


def test_what_would_quietly_select_nothing_is_refused():
    assert "not supported" in report("--symbols", "main,0x400229", status=2).stderr
    assert "needs a field" in run("script", *tiny("x86_64"), "-F", "", status=2).stderr
    path = tiny("x86_64")[1]
    assert "cannot be compared" in run("diff", path, path, "--sort", "trace", status=2).stderr
