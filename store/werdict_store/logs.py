"""Logs as one JSON object a line, on standard error."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

from werdict_store.settings import Settings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": record.getMessage(),
        }
        line |= {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        if record.exc_info and (error := record.exc_info[1]):
            # Never the exception's message, which may quote a transcript.
            line["exception"] = type(error).__qualname__
            frames = traceback.extract_tb(error.__traceback__)
            line["traceback"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return orjson.dumps(line, default=str, option=orjson.OPT_UTC_Z).decode()


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warnings: below that they log statements and message bodies.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("", "_cli", "_migrations", "_service", "_store", "_worker"):
        logging.getLogger(f"werdict{package}").setLevel(settings.log_level.upper())
