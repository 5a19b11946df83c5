"""Importing this readies a process to score. The fork server does so once, for all of its children."""

import gc
from importlib import import_module

from werdict_worker.child import ignore_stop_signals

ignore_stop_signals()
import_module("werdict_worker.runner")
import_module("werdict.scoring.pipeline").warm_up()
gc.freeze()
