"""The entry point: find the command, run it, and word its failure."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from bnn_sweep.commands.manual import COMMANDS, command_help, general_help
from bnn_sweep.support.errors import UserError, as_user_error, nearest, require

FLAGS = ("--help", "-h", "--version", "--cfg", "--multirun", "-m")  # a sweep needs no -m, but Hydra's users type it


def main(argv: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _dispatch(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError, MemoryError) as error:
        print(f"error: {as_user_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. What had finished is kept; the same command does the rest.", file=sys.stderr)
        return 130
    return 0


def _dispatch(arguments: list[str]) -> None:
    flags = {word for word in arguments if word.startswith("-")}
    words = [word for word in arguments if word not in flags]
    for flag in flags:
        require(flag in FLAGS, f'Unknown option "{flag}". Options are written key=value; see bnn-sweep --help.')
    name = words.pop(0) if words and "=" not in words[0] else None
    if name == "help" or not arguments or (flags & {"--help", "-h"} and name is None):
        return print(general_help())
    if "--version" in flags:
        from importlib.metadata import version

        return print("bnn-sweep", version("bnn-sweep"))
    name = name or "sweep"
    require(name in COMMANDS, f'Unknown command "{name}". {nearest(name, COMMANDS)}')
    if flags & {"--help", "-h"}:
        return print(command_help(name))

    from bnn_sweep.commands.request import Request

    request = Request.parse(name, words)
    if "--cfg" in flags:
        return print(request.describe(name))
    return import_module(f"bnn_sweep.commands.{COMMANDS[name].module}").main(request)
