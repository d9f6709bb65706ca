"""`bot`."""

import sys
from argparse import Namespace

from cardlab.agents.loading import load_agent
from cardlab.agents.protocol import serve


def bot(arguments: Namespace) -> None:
    with load_agent(arguments.agent, seed=arguments.seed) as agent:
        serve(agent, sys.stdin.buffer, sys.stdout)
