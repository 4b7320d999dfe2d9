import json

import pytest
from luanti_obj.cli import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder. Gives the status, and the text or the JSON objects."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stopped:
            status = stopped.code
        text = "".join(capsys.readouterr())
        return status, [*map(json.loads, text.splitlines())] if "--json" in arguments else text

    return run
