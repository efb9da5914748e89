"""A command line that both programs are given."""
import shlex
from dataclasses import dataclass

from support import specimens
from support.program import CORPUS, corpus


def opening(recording):
    """The arguments that open a recording, with paths relative to the corpus."""
    folder, _, name = recording.partition("/")
    if folder == "specimens":
        return ["-i", "-"]
    if folder == "public":
        return ["-i", recording]
    return [word if isinstance(word, str) else str(word.relative_to(CORPUS)) for word in corpus(folder, name)]


@dataclass(frozen=True)
class Case:
    # ARCH/NAME or public/PATH in the corpus; specimens/FUNCTION; or empty if the line names its inputs.
    recording: str
    line: str

    @property
    def name(self):
        return f"{self.recording}: {self.line}"

    @property
    def words(self):
        command, *rest = shlex.split(self.line)
        inputs = opening(self.recording) if self.recording else []
        kept = {"diff": inputs[1:], "evlist": inputs[:2], "buildid-list": inputs[:2]}.get(command, inputs)
        return [command, *kept, *rest]

    @property
    def input(self):
        folder, _, name = self.recording.partition("/")
        return getattr(specimens, name)("s390x").to_bytes(pipe=True) if folder == "specimens" else b""

    @property
    def format(self):
        words = self.line.split()
        return words[words.index("--format") + 1] if "--format" in words else "json" if "--json" in words else "text"
