"""`python -m src.train OVERRIDE...` is `cardlab train OVERRIDE...`."""

import sys

from cardlab.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
