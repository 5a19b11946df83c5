"""The `werdict` command, with a scorer that obeys orders in a part's last hypothesis.

`CRASH` kills its process. `HOLD path` makes the file `path.PID`, and waits until `path` exists.
`STARVE` kills its process, and counts that where Linux would count a kill for lack of memory.
The variable START_METHOD chooses how scoring processes start.
"""

import os
import signal
import time
from pathlib import Path

from werdict_cli.main import main
from werdict_worker import deaths, runner, scoring_process

_score_part = runner.score_part


def _obeying(corpus, *arguments, **keywords):
    order, _, path = corpus.hypothesis.texts[-1].partition(" ")
    if order == "STARVE":
        deaths.VMSTAT.write_text(f"oom_kill {deaths.oom_kills() + 1}\n")
    if order in ("CRASH", "STARVE"):
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "HOLD":
        Path(f"{path}.{os.getpid()}").touch()
        while not os.path.exists(path):
            time.sleep(0.01)
    return _score_part(corpus, *arguments, **keywords)


# Spawned children import this module too.
runner.score_part = _obeying
deaths.VMSTAT = Path(os.environ["WERDICT_DATA_DIR"]).with_name("vmstat")
scoring_process.START_METHOD = os.environ.get("START_METHOD", scoring_process.START_METHOD)

if __name__ == "__main__":
    main()
