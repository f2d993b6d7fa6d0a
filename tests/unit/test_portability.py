"""The commands on files, where Python lacks what only Unix has. It is no substitute for Windows."""

import subprocess
import sys

WITHOUT_UNIX = """
import builtins, importlib, os, pkgutil, signal, sys
from lallo.cli.main import main

UNIX = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}

class Without:
    def __init__(self, module, names):
        self._module, self._names = module, names.split()
    def __getattr__(self, name):
        if name in self._names:
            raise AttributeError(name)
        return getattr(self._module, name)

LACKING = {
    "os": Without(os, "chown fork getegid geteuid getgid getuid killpg mkfifo nice setsid "
        "sched_getaffinity sysconf uname O_DIRECTORY O_NOFOLLOW O_NONBLOCK"),
    "signal": Without(signal, "SIGALRM SIGHUP SIGKILL SIGPIPE SIGUSR1 alarm pthread_sigmask"),
}

def importing(name, globals=None, *rest, real=builtins.__import__, **options):
    # Libraries choose by sys.platform, so they keep what they expect of Linux.
    if (globals or {}).get("__name__", "").startswith("lallo"):
        if name in UNIX:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if name in LACKING:
            return LACKING[name]
    return real(name, globals, *rest, **options)

builtins.__import__ = importing
sys.modules["yarp"] = sys.modules["_yarp"] = None

import lallo.api, lallo.cli
for module in pkgutil.walk_packages(lallo.cli.__path__, "lallo.cli."):
    importlib.import_module(module.name)
for line in sys.stdin:
    sys.argv = ["lallo", *line.split()]
    try:
        main()
    except SystemExit as end:
        assert not end.code, (line, end.code)
"""

COMMANDS = """\
say i --out i.wav
say a --out a.wav
teach manifest.csv --robot robot --out taught
recognise taught i.wav --out labels.csv
imitate taught a.wav --out back
session --body sim --fast --robot robot --study study.toml --out study --set icub_sim.fps=0
replay study --out replay.csv
export study --out exported
undo study
report study
forget study man1
launch --out site
"""


def test_the_commands_on_files_and_a_session_in_one_process_need_nothing_of_unix(tmp_path, babbled):
    from lallo.records.robots import save_robot

    save_robot(babbled, tmp_path / "robot")
    (tmp_path / "manifest.csv").write_text("file,label,speaker\ni.wav,i,x\na.wav,a,x\n")
    (tmp_path / "study.toml").write_text(
        'robot = "accumulates"\ncalibration = []\n[timing]\nroom_s = 0.5\n'
        '[[block]]\ngames = ["imitate_caregiver"]\nturns = 2\n'
    )
    command = [sys.executable, "-c", WITHOUT_UNIX]
    done = subprocess.run(command, input=COMMANDS, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "i.wav" in (tmp_path / "labels.csv").read_text("utf-8")
    assert list((tmp_path / "exported").rglob("*.TextGrid"))
