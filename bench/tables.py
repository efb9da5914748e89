"""The benchmark's tables. bench/run prepares the folder and starts this."""
import argparse
import random
import re
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from frames import count_frames_at_calls, count_samples_and_frames
from measure import RECORDINGS, Bench, Command, Rows, command, drop_from_cache, print_table, ratio, read_into_cache
from pages import MEASURES, measure_page, start_chromium
from python_tables import arrow, scripts, spark
from scaling import scaling

FIXTURE = Path(__file__).resolve().parents[1] / "tests/fixtures/x86_64"
FLAT_REPORT = "report --stdio --no-children -g none"
DATA_SECTION_OFFSET, COMPRESSED_RECORD = 40, 81
HOT_FUNCTION = "main::{lambda()#1}::operator()"


def ratio_row(label: str, against: str, pairs: list[tuple[float, float]]) -> list[str]:
    mean = statistics.geometric_mean(theirs / ours for ours, theirs in pairs)
    return [label, against, *(ratio(*pair) for pair in pairs), f"**{mean:.1f}x**"]


def compare(bench: Bench, words: str, peers: Callable[[Path], list[Command]]) -> list[tuple[float, float]]:
    pairs = []
    for data in map(bench.data, RECORDINGS):
        read_into_cache(data)
        ours, *theirs = bench.in_turns([command(bench.reperf, words, data), *peers(data)])
        pairs.append((ours, min(theirs)))
    return pairs


def ratio_rows(bench: Bench) -> Rows:
    for words, against, perfs in [("script --no-inline", "the faster perf", [Path("perf"), bench.new_perf]),
                                  ("script", "the newest perf", [bench.new_perf]),
                                  ("report --stdio", "the newest perf", [bench.new_perf])]:
        yield ratio_row(f"`{words}`", against,
                        compare(bench, words, lambda data: [command(perf, words, data) for perf in perfs]))
    yield ratio_row(f"`{FLAT_REPORT}`", "`cat`", compare(bench, FLAT_REPORT, lambda data: [["cat", data]]))


def ratios(bench: Bench) -> None:
    print_table(["reperf", "Against", *RECORDINGS, "Mean"], ratio_rows(bench))


def export(bench: Bench) -> None:
    samply, home = bench.folder / "bin/samply", bench.home
    rows = []
    if samply.exists():
        rows.append(ratio_row("`export --format firefox --no-inline`", "`samply import`", compare(
            bench, f"export --format firefox --no-inline -o {home}/ours.json.gz",
            lambda data: [[samply, "import", "--save-only", "-o", f"{home}/theirs.json.gz", data]])))
    for kind in "svg", "html":
        times = [bench.seconds(command(bench.reperf, f"export -o {home}/ours.{kind}", bench.data(name)))
                 for name in RECORDINGS]
        rows.append([f"`export --format {kind}`", "", *(f"{seconds:.3f}" for seconds in times), ""])
    print_table(["reperf", "Against", *RECORDINGS, "Mean"], rows)


def pages(bench: Bench) -> None:
    with start_chromium() as browser:
        columns = [measure_page(bench, browser, name) for name in RECORDINGS]
    print_table(["The web report", *RECORDINGS], zip(MEASURES, *columns))


def completeness(bench: Bench) -> None:
    """Fails unless reperf printed the same samples as perf, and no fewer frames."""
    rows, is_short = [], False
    for words in "script --no-inline", "script":
        for name in RECORDINGS:
            ours, theirs = (count_samples_and_frames(bench, command(program, words, bench.data(name)))
                            for program in (bench.reperf, bench.new_perf))
            if (words, name) == ("script", "fp"):
                rows.append([f"`{words}`", "fp, as perf prints it (not checked)", "", f"{ours[1]:,} / {theirs[1]:,}"])
                theirs = theirs[0], count_frames_at_calls(bench, bench.data(name))
            is_short |= ours[0] != theirs[0] or ours[1] < theirs[1]
            rows.append([f"`{words}`", name, *(f"{a:,} / {b:,}" for a, b in zip(ours, theirs))])
    print_table(["", "", "Samples: reperf / perf", "Frames: reperf / perf"], rows)
    if is_short:
        sys.exit("reperf did less than perf")


def flag_rows(bench: Bench) -> Rows:
    added = "", "--find-functions", "--tail-calls"
    times = [bench.in_turns([command(bench.reperf, f"report --stdio {flag}", bench.data(name)) for flag in added])
             for name in RECORDINGS]
    for place, flag in enumerate(added[1:], 1):
        yield [f"`{flag}`", *(f"{row[place] / row[0] - 1:+.0%}" for row in times)]
    yield ["Frames that `--tail-calls` restores", *(
        f"{bench.output(command(bench.reperf, words, bench.data(name))).stdout.count('(tail-call)'):,}"
        for name in RECORDINGS for words in ["script --no-inline --tail-calls -F ip"])]


def flags(bench: Bench) -> None:
    print_table(["Added to the time of `report`", *RECORDINGS], flag_rows(bench))


def make_shapes(bench: Bench) -> None:
    if not bench.data("pipe").exists():
        subprocess.run([Path(__file__).with_name("make-shapes"), bench.folder], stdout=sys.stderr, check=True)


def shape_rows(bench: Bench) -> Rows:
    for name in "python", "tenfold/python", "processes", "mappings", "huge", "pipe":
        data = bench.data(name)
        script = command(bench.reperf, "script", data)
        if name == "pipe":
            script = ["sh", "-c", 'cat "$1" | "$0" script -i -', bench.reperf, data]
        read_into_cache(data)
        yield [name, f"{data.stat().st_size / 2**20:.0f}", f"{bench.seconds(script):.3f}",
               f"{bench.megabytes(script):.0f}"]
    data = bench.data("python")
    cold_runs: dict[str, Command] = {"python, cold page cache": command(bench.reperf, "script", data),
                                     "the same with `cat`": ["cat", data]}
    for label, cold in cold_runs.items():
        yield [label, "", f"{bench.seconds(cold, before=lambda: drop_from_cache(data)):.3f}", ""]
    head: Command = ["sh", "-c", '"$0" script -i "$1" | head -1', bench.reperf, bench.data("tenfold/python")]
    yield ["tenfold/python into `head`", "", f"{bench.seconds(head):.3f}", ""]
    tiny = [*command(bench.reperf, "script", FIXTURE / "tiny-dwarf/perf.data"), "--symfs", FIXTURE / "symfs"]
    yield ["tiny", "0.3", f"{bench.seconds(tiny):.3f}", f"{bench.megabytes(tiny):.0f}"]


def shapes(bench: Bench) -> None:
    make_shapes(bench)
    print_table(["`script` on", "File MB", "Seconds", "Peak MB"], shape_rows(bench))


def input_rows(bench: Bench) -> Rows:
    def row(label: str, ours: Command, against: str, theirs: Command) -> list[str]:
        return [label, against, ratio(*bench.in_turns([ours, theirs])), f"{bench.megabytes(ours):.0f}"]

    for name, words in [("compressed", "script"), ("threads", "script"), ("sched", "script"), ("rust", "script"),
                        ("rust", "report --stdio"), ("system", "script"), ("system", "report --stdio")]:
        read_into_cache(bench.data(name))
        ours, theirs = (command(program, words, bench.data(name)) for program in (bench.reperf, bench.new_perf))
        yield row(f"`{words}`, {name}", ours, "the newest perf", theirs)
    program = bench.folder / "work/deflated"
    read_into_cache(program)
    yield row("`script`, deflated", command(bench.reperf, "script", bench.data("deflated")),
              "libdeflate on its largest section", [bench.folder / "bin/inflate-largest", program])
    stream = Path(bench.home) / "stream.zst"
    stream.write_bytes(compressed_stream(bench.data("compressed")))
    yield row("`script`, compressed", command(bench.reperf, "script", bench.data("compressed")),
              "`zstd -t` on its stream", ["sh", "-c", 'zstd -qt "$0" || true', stream])
    piped: list[Command] = [["sh", "-c", '"$0" script -f -i "$1" | wc -l', program, bench.data("fp")]
                            for program in (bench.reperf, bench.new_perf)]
    yield row("`script` into `wc -l`, fp", piped[0], "the newest perf", piped[1])
    folder = bench.data("thousand")
    yield row("`report --stdio`, thousand", command(bench.reperf, "report --stdio", folder),
              "`cat`", ["cat", *folder.iterdir()])


def compressed_stream(data: Path) -> bytes:
    """What the compressed records of a little-endian recording hold. perf never ends its last frame."""
    content, pieces = data.read_bytes(), []
    position, size = struct.unpack_from("<QQ", content, DATA_SECTION_OFFSET)
    end = position + size
    while position < end:
        kind, _, size = struct.unpack_from("<IHH", content, position)
        pieces += [content[position + 8:position + size]] * (kind == COMPRESSED_RECORD)
        position += size
    return b"".join(pieces)


def inputs(bench: Bench) -> None:
    make_shapes(bench)
    print_table(["reperf", "Against", "Ratio", "Peak MB"], input_rows(bench))


def write_addresses(bench: Bench, binary: Path, path: Path) -> None:
    text = re.search(r"\.text +(\w+) +(\w+)", bench.output(["objdump", "-h", binary]).stdout)
    assert text
    size, start, generator = int(text[1], 16), int(text[2], 16), random.Random(1)
    path.write_text("".join(f"{start + generator.randrange(size):#x}\n" for _ in range(20000)))


def addr2line(bench: Bench) -> None:
    make_shapes(bench)
    addresses, rows = Path(bench.home) / "addresses", []
    for label, binary in ("python3 (C)", Path("/usr/bin/python3")), ("huge (C++)", bench.folder / "work/huge"):
        write_addresses(bench, binary, addresses)
        ours, theirs = bench.in_turns([[bench.reperf, "addr2line", "-f", "-i", "-e", binary],
                                       ["llvm-symbolizer-19", "--no-demangle", "-f", "-i", "-e", binary]], addresses)
        rows.append([label, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"])
    print_table(["`addr2line -f -i`, 20,000 addresses", "reperf", "llvm-symbolizer", "Ratio"], rows)


def annotate(bench: Bench) -> None:
    make_shapes(bench)
    rows = []
    for name in "cxx", "huge":
        times = bench.in_turns([command(program, f"annotate --stdio -s {HOT_FUNCTION}", bench.data(name))
                                for program in (bench.reperf, Path("perf"), bench.new_perf)])
        rows.append([name, f"{(bench.folder / 'work' / name).stat().st_size / 2**20:.0f}",
                     *(f"{seconds:.3f}" for seconds in times)])
    print_table(["`annotate`, one function", "Binary MB", "reperf", "Debian 12's perf", "The newest perf"], rows)


def pack_rows(bench: Bench) -> Rows:
    for name in RECORDINGS:
        data, pack = bench.data(name), Path(bench.home) / f"{name}.pack"
        read_into_cache(data)
        packing = bench.seconds(command(bench.reperf, f"pack -o {pack}", data))
        reports = bench.in_turns([command(bench.reperf, "report --stdio", source) for source in (pack, data)])
        size = pack.stat().st_size
        yield [name, f"{size / 2**20:.2f}", f"{data.stat().st_size / size:.0f}x",
               *(f"{seconds:.3f}" for seconds in (packing, *reports))]


def packs(bench: Bench) -> None:
    print_table(["", "Pack MB", "Smaller by", "`pack`", "`report` on it", "On the recording"], pack_rows(bench))
    old, new = Path(bench.home) / "python.pack", Path(bench.home) / "later.pack"
    bench.once(command(bench.reperf, f"pack --time 10%-100% -o {new}", bench.data("python")))
    comparing, *reports = bench.in_turns([[bench.reperf, "compare", old, new],
                                          *(command(bench.reperf, "report --stdio", pack) for pack in (old, new))])
    print_table(["Two packs of python", "`compare`", "`report` on each, added up"],
                [["All of it, and its last 90%", f"{comparing:.3f}", f"{sum(reports):.3f}"]])


def switches(bench: Bench) -> None:
    """Fails unless reperf's `sched timehist` has a line for each of perf's."""
    data = bench.data("sched")
    ours = [command(bench.reperf, words, data)
            for words in ("sched timehist", "report --stdio --wall", "sched latency")]
    theirs = [command(bench.new_perf, words, data) for words in ("sched timehist", "sched latency")]
    read_into_cache(data)
    timehist, wall, latency, their_timehist, their_latency = bench.in_turns([*ours, *theirs])
    print_table(["reperf", "Against the newest perf's", "Ratio", "Peak MB"], (
        [f"`{words}`", f"`{against}`", ratio(own, peer), f"{bench.megabytes(run):.0f}"]
        for run, (words, own, against, peer) in zip(ours, [
            ("sched timehist", timehist, "sched timehist", their_timehist),
            ("report --stdio --wall", wall, "sched timehist", their_timehist),
            ("sched latency", latency, "sched latency", their_latency)])))
    if len({bench.output(run).stdout.count("\n") for run in (ours[0], theirs[0])}) > 1:
        sys.exit("reperf and perf list different switches")


def main() -> None:
    tables = {table.__name__: table for table in (
        ratios, export, pages, packs, flags, scaling, addr2line, annotate, switches, inputs, shapes, arrow, scripts,
        spark, completeness)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reperf", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name in args.only:
            tables[name](Bench(args.reperf, args.folder, args.runs, home))


if __name__ == "__main__":
    main()
