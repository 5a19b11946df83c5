"""The `werdict` command, with a scorer that obeys orders in a part's last hypothesis.

`CRASH` kills its process. `HOLD path` makes the file `path.PID`, and waits until `path` exists.
"""

import os
import signal
import time
from pathlib import Path

from werdict_cli.main import main
from werdict_worker import runner

_score_part = runner.score_part


def _obeying(corpus, *arguments, **keywords):
    order, _, path = corpus.hypothesis.texts[-1].partition(" ")
    if order == "CRASH":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "HOLD":
        Path(f"{path}.{os.getpid()}").touch()
        while not os.path.exists(path):
            time.sleep(0.01)
    return _score_part(corpus, *arguments, **keywords)


# Spawned children import this module too.
runner.score_part = _obeying

if __name__ == "__main__":
    main()
