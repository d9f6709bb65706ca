"""`play`."""

import sys
import threading
import webbrowser
from argparse import Namespace
from typing import Any

import platformdirs
import segno
import uvicorn

from cardlab.agents.loading import load_agent
from cardlab.cli.ports import listen
from cardlab.core.errors import printable
from cardlab.web.admission import Admission, local_address
from cardlab.web.app import create_app


def play(arguments: Namespace) -> None:
    folder = arguments.games or platformdirs.user_data_path("cardlab", appauthor=False) / "games"
    lan = arguments.lan
    host = "127.0.0.1" if lan is None else lan or local_address()
    with listen(host, arguments.port) as listener, load_agent(arguments.agent) as agent:
        app: Any = create_app(agent, folder.resolve())
        port = listener.getsockname()[1]
        address = f"http://{host}:{port}/"
        if lan is not None:
            app = Admission(app, port)
            address += f"?token={app.token}"
        print(printable(f"The table is at {address}\nGames are saved in {folder}. Ctrl-C stops."), flush=True)
        if lan is not None:
            segno.make_qr(address).terminal(compact=sys.stdout.encoding == "utf-8")  # Half blocks are not ASCII.
            print("Anyone on your network who has this link can play, and see your saved games.", flush=True)
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
