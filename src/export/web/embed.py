"""embed.py OUTPUT NAME INPUT...: write C that defines NAME as the inputs' text, one after another."""
import sys
from pathlib import Path

BYTES_PER_LINE = 32


def main(output: str, name: str, *inputs: str) -> None:
    data = b"\n".join(Path(path).read_bytes() for path in inputs)
    for ending in (b"]]>", b"</script", b"</style"):
        if ending in data:
            sys.exit(f"{name} holds {ending.decode()}, which would end the element that it is put in")
    pieces = (data[start:start + BYTES_PER_LINE] for start in range(0, len(data), BYTES_PER_LINE))
    lines = "\n".join('\t"' + "".join(f"\\{byte:03o}" for byte in piece) + '"' for piece in pieces)
    Path(output).write_text(f'#include "export/assets.h"\n\nconst char {name}[] =\n{lines};\n')


if __name__ == "__main__":
    main(*sys.argv[1:])
