"""Comparing a pack with what it was made from."""
from support.program import run


def assert_pack_answers_alike(folder, source, commands):
    """source is the arguments that open a recording. The pack is read with none of the files that they name."""
    pack, nothing = folder / "the.pack", folder / "nothing"
    nothing.mkdir(exist_ok=True)
    run("pack", *source, "-o", pack)
    for command in commands:
        wanted = run(*command, *source, status=None)
        without_files = [] if command[0] == "evlist" else ["--symfs", nothing]
        found = run(*command, "-i", pack, *without_files, status=wanted.returncode)
        assert found.stdout == wanted.stdout, command
    return pack
