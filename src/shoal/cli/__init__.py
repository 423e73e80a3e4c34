"""The `shoal` command. It imports nothing slow until the arguments have been read."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence

from shoal.cli.arguments import parser
from shoal.cli.progress import Progress
from shoal.errors import ShoalError
from shoal.process import tune


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0; 1 for a failed verdict or verification; 2 for bad input; 130 if stopped."""
    given = list(sys.argv[1:] if argv is None else argv)
    if given[:1] == ["quarto"]:
        # Every word that follows is Quarto's, `--help` included.
        arguments = parser().parse_args(given[:1])
        arguments.words = given[1:]
    else:
        arguments = parser().parse_args(given)
    tune()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Treat SIGTERM as Ctrl-C, so that drafts are cleaned up.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Progress(quiet=arguments.quiet) as progress, warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: progress.note(f"Warning: {message}")
            from shoal.cli import commands

            return int(getattr(commands, arguments.command)(arguments, progress))
    except BrokenPipeError:
        # As under `| head`. Python flushes the output again at exit, which must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ShoalError, OSError) as error:
        return _stop(str(error), 2)
    except MemoryError:
        return _stop("Out of memory. Use fewer rows (--filter), groups or draws (--draws).", 2)
    except KeyboardInterrupt:
        return _stop("Stopped.", 130)
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _stop(message: str, status: int) -> int:
    print(f"shoal: {message}", file=sys.stderr)
    return status
