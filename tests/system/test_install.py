"""What is committed, installed afresh in each way that docs/install.md gives, runs the demo.

These download gigabytes. pip's own variables, such as PIP_EXTRA_INDEX_URL, choose a CPU PyTorch.
"""

import os
import re
import shlex
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

ROOT = Path(__file__).parents[2]
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
OVER_YARP = "as processes on a private yarpserver"


def run(*command, cwd, path=SYSTEM_PATH):
    """With nothing of the environment that runs the tests on any search path."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "YARP"))}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print("$", shlex.join(done.args), done.stdout[-3000:], sep="\n")
    assert done.returncode == 0
    return done.stdout


def check_demo(output, how):
    assert how in output
    right, asked = map(int, re.search(r"named (\d+) of (\d+) vowels", output).groups())
    assert right > asked / 3  # chance is a ninth


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ".", cwd=clone)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def yarp_bin(clone):
    """Of an environment that holds environment.yml, and no lallo."""
    run("make", ".conda/.yarp-installed", f"PYTHON={sys.executable}", cwd=clone)
    return clone / ".conda" / "bin"


@pytest.mark.parametrize(
    ("source", "version", "options", "how"),
    [
        ("wheel", "3.11", [], "since YARP is not installed"),
        ("git", "3.11", ["--fast"], "in one process"),
        ("git", "3.13", ["--fast"], "in one process"),
        ("wheel", "3.13", [], OVER_YARP),
    ],
    ids=["wheel-3.11", "git-3.11", "git-3.13", "wheel-3.13"],
)
def test_a_new_environment(source, version, options, how, clone, tmp_path, request):
    venv = tmp_path / "venv"
    if version == "3.13":
        conda = request.getfixturevalue("yarp_bin")
        run(conda / "python", "-m", "venv", "--system-site-packages", venv, cwd=tmp_path)
        here = {"cwd": tmp_path, "path": f"{venv}/bin:{conda}:{SYSTEM_PATH}"}
    else:
        python = shutil.which("python3.11") or pytest.skip("needs python3.11 on the PATH")
        run(python, "-m", "venv", venv, cwd=tmp_path, path=os.environ["PATH"])
        here = {"cwd": tmp_path, "path": f"{venv}/bin:{SYSTEM_PATH}"}
    wanted = request.getfixturevalue("wheel") if source == "wheel" else f"git+{clone.as_uri()}"
    run("pip", "install", "--quiet", "--no-compile", wanted, **here)

    find = "from importlib.resources import files; print(files('lallo') / 'launch')"
    shipped = Path(run("python", "-c", find, **here).strip())
    assert shipped.is_relative_to(venv)
    run("lallo", "launch", "--out", "site", **here)
    launch_files = [path.relative_to(clone / "launch") for path in clone.glob("launch/**/*.*")]
    assert launch_files
    for name in launch_files:
        assert (shipped / name).read_bytes() == (clone / "launch" / name).read_bytes()
        assert (tmp_path / "site" / name).is_file()

    check_demo(run("lallo", "demo", *options, **here), how)
    assert (tmp_path / "demo" / "report.html").is_file()
    shutil.rmtree(venv)


@pytest.mark.skipif(
    os.geteuid() or not all(map(shutil.which, ("buildah", "debootstrap", "ip"))),
    reason="needs root, buildah, debootstrap and iproute2",
)
def test_the_image(tmp_path):
    """Needs no container engine and no image registry."""
    buildah = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/images"]
    buildah += [f"--runroot={tmp_path}/run"]
    here = {"cwd": tmp_path}
    run("git", "clone", "--quiet", ROOT, "clone", **here)
    base = run(*buildah, "from", "scratch", **here).split()[-1]
    root = Path(run(*buildah, "mount", base, **here).split()[-1])
    run("debootstrap", "--variant=minbase", "bookworm", root, **here)
    # The base trusts what this host trusts, as one made for a site behind a proxy would.
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc" / "host.pem")
    trust = [f"--env={name}=/etc/host.pem" for name in ("SSL_CERT_FILE", "PIP_CERT")]
    run(*buildah, "config", *trust, f"--env=PATH={SYSTEM_PATH}", base, **here)
    run(*buildah, "commit", "--rm", base, "base", **here)

    build = ["--file=clone/docker/Dockerfile", "--build-arg=BASE=localhost/base", "--tag=lallo"]
    run(*buildah, "bud", "--isolation=chroot", *build, "clone", **here)
    container = run(*buildah, "from", "localhost/lallo", **here).split()[-1]
    offline = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    inside = [*offline, *buildah, "run", "--isolation=chroot", "--cap-drop=all", container, "--"]
    assert run(*inside, "id", "--user", **here).split()[-1] == "10001"
    # The kernel refuses user namespaces in a chroot, as Docker's default seccomp profile does.
    assert "refused" in run(*inside, "sh", "-c", "unshare --user true || echo refused", **here)
    check_demo(run(*inside, "lallo", "demo", **here), OVER_YARP)
    run(*inside, "test", "-s", "/results/demo/report.html", **here)
