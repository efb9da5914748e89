"""What the manual lists."""
import re

from support.program import ROOT


def refused_flags():
    """Each command and flag in the table of what is refused."""
    section = (ROOT / "docs/compatibility.md").read_text().split("## What is refused")[1].split("\n## ")[0]
    return [(command, flag) for command, flags in re.findall(r"^\| `([\w-]+)` \|(.*?)\|", section, re.MULTILINE)
            for flag in re.findall(r"`(.*?)`", flags)]
