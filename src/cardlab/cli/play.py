"""`play`."""

import os
import socket
import threading
import webbrowser
from argparse import Namespace

import platformdirs
import uvicorn

from cardlab.agents.loading import load_agent
from cardlab.core.errors import CardlabError
from cardlab.web.app import create_app


def play(arguments: Namespace) -> None:
    folder = arguments.games or platformdirs.user_data_path("cardlab", appauthor=False) / "games"
    try:
        listener = socket.create_server(("127.0.0.1", arguments.port))
    except OSError as error:
        raise CardlabError(
            f"cannot use port {arguments.port}: {os.strerror(error.errno or 0)}; give another --port"
        ) from None
    with listener, load_agent(arguments.agent) as agent:
        server = uvicorn.Server(uvicorn.Config(create_app(agent, folder.resolve()), log_level="warning"))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"The table is at {address}\nGames are saved in {folder}. Ctrl-C stops.", flush=True)
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run([listener])
