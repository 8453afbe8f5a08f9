import sys

from bnn_sweep.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
