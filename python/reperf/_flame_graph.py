from __future__ import annotations

import base64
import os
import pathlib
import re
import tempfile
from collections.abc import Callable


class FlameGraph:
    """An SVG that a notebook shows, with zooming and searching."""

    def __init__(self, export: Callable[[pathlib.Path], None]) -> None:
        with tempfile.TemporaryDirectory(prefix="reperf-") as folder:
            path = pathlib.Path(folder, "flame.svg")
            export(path)
            self.svg = path.read_text(encoding="utf-8")

    def save(self, path: str | os.PathLike[str]) -> None:
        pathlib.Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        """In a frame of its own, where its script can run and cannot reach the notebook."""
        height = re.findall(r'<svg [^>]*height="(\d+)"', self.svg)[0]
        data = base64.b64encode(self.svg.encode()).decode()
        return (f'<iframe title="Flame graph" sandbox="allow-scripts allow-modals" width="100%" '
                f'height="{int(height) + 20}" style="border:0" src="data:image/svg+xml;base64,{data}"></iframe>')
