"""One program, built and recorded in every way, keeps its whole stack and its inlined leaf."""
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import stacks
from support.binaries import add_mini_debug_info, split_debug, tool
from support.program import run
from support.programs import compile_c, record

SOURCE = """
static volatile unsigned sink;
static inline __attribute__((always_inline)) void inlined(void)
{
    for (unsigned i = 0; i < 30000000; i++)
        sink += i;
}
static __attribute__((noipa)) void leaf(void) { inlined(); sink++; }
__attribute__((noipa)) void middle(void) { leaf(); sink++; }
int main(void) { middle(); return sink & 0; }
"""


def link_debug_file(path):
    split_debug(path, path.with_suffix(".debug"))


def share_with_dwz(path):
    twin = shutil.copy(path, path.with_suffix(".twin"))
    tool("dwz", "-m", path.with_suffix(".common"), path, twin)


def compress_with_zstd(path):
    tool("objcopy", "--compress-debug-sections=zstd", path)


def strip_section_headers(path):
    tool("llvm-objcopy-19", "--strip-sections", path)


WHOLE = ["inlined", "leaf", "middle", "main"]
# The flags, what is done after linking, and the names that are then left.
BUILDS = {
    **{f"{linker}{form}": ([f"-fuse-ld={linker}", *flags], None, WHOLE)
       for linker in ("bfd", "gold", "lld", "mold")
       for form, flags in {"": [], "-no-pie": ["-no-pie"], "-static": ["-static"]}.items()},
    "static-pie": (["-static-pie"], None, WHOLE),
    "odd-base": (["-no-pie", "-Wl,-Ttext-segment=0x12345000"], None, WHOLE),
    "lld-base": (["-fuse-ld=lld", "-Wl,--image-base=0x7654000"], None, WHOLE),
    "no-hdr": (["-Wl,--no-eh-frame-hdr"], None, WHOLE),
    "debug-frame": (["-fno-asynchronous-unwind-tables"], link_debug_file, WHOLE),
    "debuglink": ([], link_debug_file, WHOLE),
    "crc-only": (["-Wl,--build-id=none"], link_debug_file, WHOLE),
    "dwz": ([], share_with_dwz, WHOLE),
    "zlib": (["-gz=zlib"], None, WHOLE),
    "zstd": ([], compress_with_zstd, WHOLE),
    "split": (["-gsplit-dwarf"], None, WHOLE),
    "mini": (["-rdynamic"], add_mini_debug_info, WHOLE[1:]),
    "sectionless": (["-rdynamic"], strip_section_headers, ["[unknown]", "middle", "main"]),
    "sysv-hash": (["-rdynamic", "-Wl,--hash-style=sysv"], strip_section_headers, ["[unknown]", "middle", "main"]),
}


def build(folder, name):
    flags, finish, _ = BUILDS[name]
    path = compile_c(folder, SOURCE, *flags, name=name)
    if finish:
        finish(path)
    return path


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """`script` with the files in place, and from an archive once they are gone."""
    folder, elsewhere = tmp_path_factory.mktemp("linkers"), tmp_path_factory.mktemp("elsewhere")
    with ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda name: build(folder, name), BUILDS))
    driver = folder / "all"
    driver.write_text("#!/bin/sh\n" + "".join(f"{path}\n" for path in programs))
    driver.chmod(0o755)
    # Without build ids, the sizes of the mappings are checked too.
    data = record(driver, "--call-graph", "dwarf", "-F", "1000", "--no-buildid")
    script = ["script", "-F", "comm,ip,sym,dso", "--buildid-dir", elsewhere, "-i"]
    in_place = run(*script, data, env={})
    run("archive", "-i", data, "-o", elsewhere / "all.tar.zst", env={})
    shutil.rmtree(folder)
    return in_place, run(*script, elsewhere / "all.tar.zst", env={})


@pytest.mark.parametrize("name", BUILDS)
def test_stack_is_whole(outputs, name):
    expected = BUILDS[name][2]
    samples = [sample.frames for sample in stacks.parse(outputs[0].stdout) if sample.header.strip() == name]
    in_leaf = [[frame.name for frame in frames] for frames in samples if "middle" in str(frames)]
    assert len(in_leaf) > len(samples) / 2
    assert all(names[-1] == "_start" for names in in_leaf)
    assert expected in [names[:len(expected)] for names in in_leaf]


def test_no_build_is_taken_for_a_rebuilt_one(outputs):
    assert "rebuilt" not in outputs[0].stderr and "cut off" not in outputs[0].stderr


def test_archive_holds_every_kind_of_debug_data(outputs):
    assert outputs[1].stdout == outputs[0].stdout
