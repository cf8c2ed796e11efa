"""The entry point of the `bob` command that the wheel installs."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's SIGINT handler would defer Ctrl-C until the native call returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_cli(["bob", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
