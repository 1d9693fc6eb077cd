"""The `nefsim` command that pip installs. It stands outside the package, whose import would delay every start."""

import os
import runpy
import signal
import sys


def main() -> None:
    package = os.path.join(os.path.dirname(os.path.abspath(__file__)), "nefsim")
    fonts = os.path.join(package, "fonts", "fonts.conf")
    if os.path.exists(fonts):  # only in a self-contained wheel
        os.environ.setdefault("FONTCONFIG_FILE", fonts)
    # Slurm's jobs inherit the variables, and their nodes may have a GPU.
    if not any(word.startswith("--slurm") for word in sys.argv):
        runpy.run_path(os.path.join(package, "pip_driver.py"))["use_if_there_is_no_other"]()
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, which the program would inherit
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(package, "bin", "nefsim"), sys.argv)
