"""Anyone's bot: a program that speaks the bot protocol on its standard input and output."""

import contextlib
import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from typing import IO, Any

from cardlab.agents.asked import AskedAgent
from cardlab.agents.base import Agent
from cardlab.agents.protocol import MAX_LINE_BYTES, parse_line
from cardlab.core.errors import CardlabError, shown
from cardlab.games.base import Game, States

DEFAULT_TIMEOUT = 30.0  # seconds for a move


class BotError(CardlabError):
    def __init__(self, bot: Agent, problem: str) -> None:
        super().__init__(f"{bot.name} {problem}")
        self.bot = bot


def split_command(command: str, windows: bool) -> list[str]:
    """On Windows a backslash separates folders, and escapes nothing."""
    return shlex.split(command.replace("\\", "\\\\") if windows else command)


class OutsideBot(AskedAgent):
    batch_size = 1  # so that a failure costs no finished pair

    def __init__(self, command: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.name, self.timeout = f"cmd:{command}", timeout
        try:
            arguments = split_command(command, windows=os.name == "nt")
            if not arguments:
                raise ValueError("no program is named")
            self._process = subprocess.Popen(
                arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise BotError(self, f"cannot start: {getattr(error, 'strerror', None) or error}") from None
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._asked, self._closed = 0, False
        threading.Thread(target=self._talk, args=(self._process.stdin, self._process.stdout), daemon=True).start()

    def _talk(self, writer: IO[bytes], reader: IO[bytes]) -> None:
        """On a thread of its own, since a bot can block a write as well as a read."""
        with contextlib.suppress(OSError), reader, writer:
            while request := self._requests.get():
                writer.write(request)
                writer.flush()
                self._replies.put(reader.readline(MAX_LINE_BYTES + 1))
        self._replies.put(b"")

    def failure(self, problem: str) -> CardlabError:
        return BotError(self, problem)

    def ask(self, game: Game, state: States, position: dict[str, Any]) -> dict[str, Any]:
        self._asked += 1
        self._requests.put(json.dumps({"id": self._asked, **position}).encode() + b"\n")
        try:
            line = self._replies.get(timeout=self.timeout)
        except queue.Empty:
            raise BotError(self, f"gave no answer in {self.timeout:g} seconds") from None
        if not line:
            with contextlib.suppress(subprocess.TimeoutExpired):
                raise BotError(self, f"died with exit status {self._process.wait(1)}")
            raise BotError(self, "closed its output")
        try:
            reply = parse_line(line)
        except CardlabError as error:
            raise BotError(self, f"answered {shown(line.decode(errors='replace'))}: {error}") from None
        if not isinstance(reply, dict):
            raise BotError(self, f"answered without a move: {line.decode(errors='replace').strip()[:200]!r}")
        if reply.get("id", self._asked) != self._asked:
            raise BotError(self, f"answered request {self._asked} with id {shown(reply['id'])}")
        return reply

    def close(self) -> None:
        """Close the bot's input, give it a moment to end by itself, then end it and its children."""
        self._requests.put(b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        if hasattr(os, "killpg") and not self._closed:  # Children may outlive the bot; their group keeps its number.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._closed = True
        self._process.kill()
        self._process.wait()
