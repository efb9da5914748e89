"""Runs programs with mounts of their own, as containers do."""
import os
import subprocess

import pytest


def unshare(*flags):
    """The command that runs another in new namespaces; or the test is skipped."""
    command = ["unshare", *([] if os.geteuid() == 0 else ["-r"]), "-m", *flags]
    if subprocess.run([*command, "mount", "-t", "tmpfs", "none", "/tmp"], capture_output=True).returncode:
        pytest.skip("a mount namespace may not be made here")
    return command
