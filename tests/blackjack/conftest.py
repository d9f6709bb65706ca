import json

import pytest


@pytest.fixture
def grade(cli):
    def run(*arguments):
        status, out, err = cli("grade", *arguments, "--json")
        return err if status else json.loads(out)

    return run
