"""`advise`."""

import json
import sys
from argparse import Namespace

from cardlab.agents.protocol import MAX_LINE_BYTES
from cardlab.core.errors import printable
from cardlab.positions.advice import consult


def advise(arguments: Namespace) -> None:
    position = sys.stdin.buffer.read(MAX_LINE_BYTES + 1) if str(arguments.position) == "-" else arguments.position
    advice, words = consult(position, arguments.agent, arguments.seed, None)
    print(json.dumps(advice, indent=1) if arguments.json else printable(words))
