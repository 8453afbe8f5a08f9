import sys

from bnn_sweep.commands.main import main
from bnn_sweep.support.collector import collect_less


def run() -> None:
    collect_less()
    sys.exit(main())


if __name__ == "__main__":
    run()
