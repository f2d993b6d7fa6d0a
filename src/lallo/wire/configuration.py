"""`--from FILE` and `--context NAME`, found as any YARP module finds them."""

from pathlib import Path

from lallo.errors import LalloError
from lallo.wire.arguments import Options
from lallo.wire.bindings import yarp


def read_configuration(file: str, context: str, *, required: bool) -> Options:
    """The `key value ...` lines of an .ini file in the working folder or the context."""
    finder = yarp.ResourceFinder()
    finder.setDefaultContext(context)
    path = finder.findFileByName(file)
    if not path:
        if required:
            raise LalloError(
                f"{file} is neither here nor in the context '{context}'. "
                "Check --from, --context and YARP_DATA_DIRS."
            )
        return {}
    lines = yarp.Property()
    lines.fromConfig(Path(path).read_text("utf-8-sig", "replace"))
    bottle = yarp.Bottle(lines.toString())
    options: Options = {}
    for row in (bottle.get(index).asList() for index in range(bottle.size())):
        values = [row.get(index) for index in range(row.size())]
        if len(values) == 2 and values[1].isList():
            inner = values[1].asList()
            values[1:] = [inner.get(index) for index in range(inner.size())]
        key, *words = [item.asString() if item.isString() else item.toString() for item in values]
        options[key.replace("-", "_")] = words
    return options
