"""Install environment.yml into a folder, on a machine that has no conda."""

import asyncio
import os
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, install, solve


async def create(specification: Path, prefix: Path) -> None:
    wanted = yaml.safe_load(specification.read_text())
    packages = await solve(
        wanted["channels"], wanted["dependencies"], virtual_packages=VirtualPackage.detect()
    )
    await install(packages, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]).resolve()))
    # py-rattler's threads can outlive the interpreter, and then crash its ordinary exit.
    os._exit(0)
