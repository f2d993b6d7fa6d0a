"""What a test needs to use real YARP without being reachable from any other machine."""

import ctypes
import functools
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import traceback
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from lallo.wire.application import BodyPorts
from lallo.wire.children import program, stop
from lallo.wire.isolation import private_yarp_obstacle

PATIENCE_S = 90.0
"""Long enough for a loaded machine. A passing test never waits it out."""

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36

obstacle = functools.cache(private_yarp_obstacle)


def descendants(pid=None):
    """The living processes that this one started, directly or not."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    found = [pid or os.getpid()]
    for ancestor in found:
        found += [child for child, parent in parents.items() if parent == ancestor]
    return found[1:]


def host(node):
    """The test's own node as a module."""
    from lallo.wire.yarp_module import YarpModule

    return YarpModule(type(node), lambda: node, f"/lallo/{node.name}", BodyPorts())


def in_child(function):
    """Call a function in a forked process, and raise what it raised."""
    if obstacle():
        pytest.skip(f"needs a private YARP network, but {obstacle()}")
    context = multiprocessing.get_context("fork")
    results, report = context.Pipe(duplex=False)

    def work():
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # so that orphans stay in sight
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit("timed out"))
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        try:
            function()
            report.send("")
        except BaseException:
            report.send(traceback.format_exc()[-20_000:])
        finally:
            for pid in descendants():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    child = context.Process(target=work)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()  # other tests may have left threads, which the child does not use
    try:
        child.join()
    finally:
        child.terminate()
        child.join(30)
        child.kill()
    failure = results.recv() if results.poll() else f"the test died with status {child.exitcode}"
    if failure:
        pytest.fail(failure, pytrace=False)


def isolated(test):
    """Give a test a process of its own, since a process joins a YARP network for good."""

    @functools.wraps(test)
    def run(**fixtures):
        in_child(lambda: test(**fixtures))

    return pytest.mark.yarp(run)


def wait_for(condition, what, patience_s=PATIENCE_S):
    deadline_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@contextmanager
def running(name, *arguments, **pipes):
    process = subprocess.Popen([program(name), *map(str, arguments)], text=True, bufsize=1, **pipes)
    try:
        yield process
    finally:
        stop([process])


def tool(name, *arguments, stdin=""):
    """The standard output of one of YARP's programs."""
    command = [program(name), *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=PATIENCE_S, check=False
    ).stdout


def compile_peer(source, folder):
    """A C++ program over this environment's YARP."""
    prefix = Path(sys.prefix)
    flags = ["-std=c++20", f"-I{prefix}/include", f"-I{folder}", f"-L{prefix}/lib", "-lYARP_os"]
    flags += ["-lYARP_init", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined"]
    subprocess.run(["g++", source, "-o", folder / "peer", *flags], check=True)
    return folder / "peer"


def lallo(*arguments):
    command = [sys.executable, "-P", "-m", "lallo", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
