"""The `luanti-obj` command. Its flags and JSON are public; its Python is not."""

import io
import os
import sys
from collections.abc import Sequence

from ..core.options import OptionError
from .arguments import make_parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return 0, or 1 if there is an error.

    A wrong call exits with 2.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = make_parser()
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except OptionError as error:
        parser.error(str(error))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return status
