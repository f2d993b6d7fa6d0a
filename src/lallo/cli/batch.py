"""Work through many files, so that one bad file does not cost the others."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

from lallo.errors import LalloError, explain

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch:
    """Names each file that fails, and fails itself only when its `with` block is over.

    with Batch() as batch:
        write_table(out, header, batch.rows(files, rows_of_one_file))

    Declare the files with `readable=False`, or typer refuses them all when one cannot be read.
    """

    def __init__(self, items: str = "files") -> None:
        self._items = items
        self.tried = 0
        self.failed = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None and self.failed:
            raise LalloError(f"{self.failed} of {self.tried} {self._items} failed, as named above.")

    def map(self, files: Iterable[Item], work: Callable[[Item], Result]) -> Iterator[Result]:
        """The result for each good file."""
        return self.rows(files, lambda file: [work(file)])

    def rows(
        self, files: Iterable[Item], work: Callable[[Item], Iterable[Result]]
    ) -> Iterator[Result]:
        """Everything that `work` yields for each file, as it comes."""
        pending = list(files)
        for file in _with_progress(pending):
            self.tried += 1
            try:
                yield from work(file)
            except (LalloError, OSError) as error:
                message = _naming(file, explain(error))
                if len(pending) == 1:  # nothing else to finish, and an older output is kept
                    raise LalloError(message) from error
                self.failed += 1
                print(f"lallo: {message}", file=sys.stderr)


def _naming(file: object, message: str) -> str:
    return f"{file}: {message}" if isinstance(file, Path) and str(file) not in message else message


def _with_progress(files: list[Item]) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return files
    from tqdm import tqdm

    return tqdm(files, unit="file", delay=1, leave=False)
