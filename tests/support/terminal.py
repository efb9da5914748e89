"""A terminal for the browser: one tmux server of its own, with a shell that outlives the command."""
import os
import re
import shlex
import subprocess
import time

from support.program import REPERF

PATIENCE = 30
# The command gets Ctrl-C as usual, while the shell lives on to say how it left the terminal.
SCRIPT = """trap : INT QUIT
echo before the browser
settings=$(stty -g)
{feed}sh -c 'echo $$ > "$0"; exec "$@"' {pid_file} env {command}
status=$?
[ "$settings" = "$(stty -g)" ] && echo "status $status, settings kept" || echo "status $status, settings changed"
exec cat > /dev/null
"""


class Terminal:
    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *args, check=True):
        variables = {name: value for name, value in os.environ.items() if name != "TMUX"}
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", "socket", *map(str, args)], check=check,
                              cwd=self.folder, env={**variables, "LC_ALL": "C.UTF-8"}, capture_output=True,
                              encoding="utf-8").stdout

    def start(self, *args, width=80, height=24, feed=None, **variables):
        """feed is a file to pipe in; variables go to the environment."""
        variables = {"TERM": "screen", "LC_ALL": "C.UTF-8", **variables}
        command = [*(f"{name}={value}" for name, value in variables.items()), REPERF, *args]
        (self.folder / "run").write_text(SCRIPT.format(
            feed=f"cat {shlex.quote(str(feed))} | " if feed else "", command=shlex.join(map(str, command)),
            pid_file=shlex.quote(str(self.folder / "pid"))))
        self.tmux("new-session", "-d", "-x", width, "-y", height, "sh", self.folder / "run")

    def close(self):
        self.tmux("kill-server", check=False)

    def pid(self):
        return int((self.folder / "pid").read_text())

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def selection(self):
        """The text that is in reverse video."""
        text, is_reversed = "", False
        for codes, part in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", "\x1b[0m" + self.screen("-e")):
            for code in codes.split(";"):
                is_reversed = code == "7" or (is_reversed and code not in ("0", "27"))
            text += part * is_reversed
        return text

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.01)
        return result

    def expect(self, pattern, *, absent=None):
        """Waits until the screen matches, and gives the match."""
        def check():
            screen = self.screen()
            return not (absent and re.search(absent, screen, re.M)) and re.search(pattern, screen, re.M)
        return self.wait(check)

    def expect_selected(self, pattern):
        return self.wait(lambda: re.search(pattern, self.selection()))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def answer(self, key, text):
        self.press(key)
        self.press("-l", text)
        self.press("Enter")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def expect_restored(self, status):
        self.expect(rf"before the browser(?s:.*)status {status}, settings kept")
        modes = self.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}")
        assert modes.split() == ["0", "1", "0"]
