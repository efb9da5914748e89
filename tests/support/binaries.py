"""Takes binaries apart as distributions do, and makes recordings that sample them."""
import re
import subprocess

from support.program import run
from support.programs import symbols
from support.synthetic import Recording

BASE = 0x7f0000000000
PAGE = 4096


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))[1]


def split_debug(path, debug, link=True):
    debug.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", path, debug)
    tool("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug}"] * link, path)


def add_mini_debug_info(path):
    """Leaves no names but the exported ones, and the others in .gnu_debugdata."""
    mini = path.with_suffix(".mini")
    exported = [f"--strip-symbol={name}" for name in tool("nm", "-Dj", "--defined-only", path).split()]
    split_debug(path, mini, link=False)
    tool("objcopy", "--strip-debug", *exported, mini)
    tool("xz", mini)
    tool("objcopy", f"--add-section=.gnu_debugdata={mini}.xz", path)


def code_segment(path):
    """Its offset, address and size."""
    fields = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", tool("readelf", "-lW", path))
    return [int(field, 16) for field in fields.groups()]


def sampling(path, functions, recorded_as=None, arch="x86_64", **mmap):
    """A recording with the code of path mapped as a loader would, and a sample in each function."""
    offset, address, size = code_segment(path)
    lead = offset % PAGE
    recording = Recording(arch=arch)
    recording.mmap(7, BASE, -(-(lead + size) // PAGE) * PAGE, str(recorded_as or path), offset=offset - lead,
                   **mmap)
    for function in functions:
        recording.sample(7, BASE + lead + (symbols(path)[function] if isinstance(function, str) else function)
                         - address)
    return recording


def leaves(data, *args, fields="ip,sym", **options):
    """What `script` prints after the address of each sample, and its notes."""
    result = run("script", "-i", data, "-G", "-F", fields, *args, **options)
    samples = re.sub(r"\n  (?=\S+:\d+\n)", " ", result.stdout).splitlines()
    return [line.split(maxsplit=1)[1] for line in samples], result.stderr
