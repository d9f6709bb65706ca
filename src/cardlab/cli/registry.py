"""`promote` and `ui`."""

import dataclasses
import json
import webbrowser
from argparse import Namespace

from cardlab.cli.ports import listen
from cardlab.core.errors import printable
from cardlab.workflow import promotion
from cardlab.workflow.tracking import viewer


def promote(arguments: Namespace) -> None:
    result = promotion.promote(arguments.run, arguments.name, arguments.alias, arguments.deals)
    uri = f"models:/{result.name}@{result.alias}"
    if arguments.json:
        print(json.dumps(dataclasses.asdict(result) | {"uri": uri}, indent=1))
        return
    verdict = "now names it" if result.moved else "stays as it was"
    print(printable(f"The model is version {result.version} of {result.name}.\n{uri} {verdict}: {result.reason}."))


def ui(arguments: Namespace) -> None:
    with listen("127.0.0.1", arguments.port) as probe:
        port = probe.getsockname()[1]
    with viewer.serving(port) as (pages, wait):
        print(printable("\n".join(f"{name}: {address}" for name, address in pages.items())), flush=True)
        if not arguments.no_browser:
            webbrowser.open(next(iter(pages.values())))
        wait()
