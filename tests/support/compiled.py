"""C programs for any machine, which never run, and call chains through them."""
import re
import shutil
import subprocess
from collections import namedtuple

from support.synthetic import DEFAULT_FIELDS, USER, Field, Recording

BUILD_ID = "cd" * 20
Machine = namedtuple("Machine", "uname triple flags")
MACHINES = {
    "x86_64": Machine("x86_64", "x86_64-linux-gnu", []),
    "i686": Machine("i686", "i686-linux-gnu", []),
    "aarch64": Machine("aarch64", "aarch64-linux-gnu", []),
    "arm": Machine("armv7l", "arm-linux-gnueabihf", ["-march=armv7-a+fp", "-marm"]),
    "thumb": Machine("armv7l", "arm-linux-gnueabihf", ["-march=armv7-a+fp", "-mthumb"]),
    "riscv64": Machine("riscv64", "riscv64-linux-gnu", []),
    "mips64el": Machine("mips64", "mips64el-linux-gnuabi64", []),
    "ppc64le": Machine("ppc64le", "powerpc64le-linux-gnu", []),
    "s390x": Machine("s390x", "s390x-linux-gnu", []),
}
CALLS = {"call", "calll", "callq", "bl", "blx", "jal", "jalr", "bal", "brasl"}


def has_gcc(machine):
    """Cross compilers are large, so they are used only where they are installed."""
    return bool(shutil.which(f"{MACHINES[machine].triple}-gcc"))


class Compiled:
    def __init__(self, folder, machine, compiler, sources, *flags):
        """sources maps the names of files to their texts. The entry is `start`."""
        self.folder, self.machine, self.path = folder, MACHINES[machine], folder / "program"
        command = [f"{self.machine.triple}-gcc"] if compiler == "gcc" else [
            "clang-19", f"--target={self.machine.triple}", "-fuse-ld=lld"]
        for name, text in sources.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        subprocess.run([*command, *(flag.replace("+fp", "+fp" * (compiler == "gcc")) for flag in self.machine.flags),
                        "-O2", "-g", "-nostdlib", "-static", f"-Wl,-e,start,--build-id=0x{BUILD_ID}", *flags,
                        *(name for name in sources if not name.endswith(".h")), "-o", self.path],
                       cwd=folder, check=True)
        table = self.tool("llvm-nm-19", "-S", "--defined-only")
        self.functions = {name: range(int(start, 16), int(start, 16) + int(size, 16))
                          for start, size, name in re.findall(r"^(\w+) (\w+) [Tt] ([^$.]\S*)$", table, re.M)
                          if int(size, 16)}
        self.instructions = [(int(address, 16), mnemonic) for address, mnemonic in
                             re.findall(r"^ *([0-9a-f]+):(?!.*\s\.(?:word|short|byte))\s+([a-z]\S*)",
                                        self.tool("llvm-objdump-19", "-d", "--no-show-raw-insn"), re.M)]

    def tool(self, *command):
        return subprocess.run([*command, self.path], check=True, capture_output=True, text=True).stdout

    def return_address(self, function):
        """Of its first call."""
        index = next(index for index, (address, mnemonic) in enumerate(self.instructions)
                     if address in self.functions[function] and mnemonic in CALLS)
        return self.instructions[index + (2 if self.machine.uname == "mips64" else 1)][0]

    def record(self, chains, name="perf.data"):
        """Gives the arguments that open a recording with a sample for each list of addresses, leaf first."""
        recording = Recording(arch=self.machine.uname)
        recording.add_event(fields=DEFAULT_FIELDS | Field.CALLCHAIN)
        recording.comm(7, "program")
        for offset, address, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", self.tool("readelf", "-lW")):
            recording.mmap(7, int(address, 16), int(size, 16), str(self.path), offset=int(offset, 16),
                           build_id=BUILD_ID)
        for chain in chains:
            recording.sample(7, chain[0], chain=[USER, *chain])
        return ["-i", recording.write(self.folder / name)]
