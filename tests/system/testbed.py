"""What a test needs to use real YARP without being reachable from any other machine."""

import functools
import multiprocessing
import subprocess
import sys
import time
import traceback
import warnings
from contextlib import contextmanager

import pytest

from lallo.wire.children import program, spawn, stop
from lallo.wire.isolation import private_yarp_obstacle

PATIENCE_S = 90.0
"""Long enough for a loaded machine. A passing test never waits it out."""

obstacle = functools.cache(private_yarp_obstacle)


def in_child(function):
    """Call a function in a forked process, and raise what it raised."""
    if obstacle():
        pytest.skip(f"needs a private YARP network, but {obstacle()}")
    context = multiprocessing.get_context("fork")
    results, report = context.Pipe(duplex=False)

    def work():
        try:
            function()
            report.send("")
        except BaseException:
            report.send(traceback.format_exc())

    child = context.Process(target=work)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()  # other tests may have left threads, which the child does not use
    try:
        child.join()
    finally:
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
def running(name, *arguments, quiet=True):
    process = spawn([program(name), *map(str, arguments)], quiet=quiet)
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


def lallo(*arguments):
    command = [sys.executable, "-P", "-m", "lallo", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
