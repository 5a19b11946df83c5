"""Real PostgreSQL and Redis servers, on free loopback ports, with their files in temporary folders."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.harness.processes import Process, free_port, wait_until
from tests.prerequisites import program


class Server:
    """Use it in a `with` block. `start` brings it back, on the same port, after it has been stopped."""

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="werdict-test-"))
        self.process = None

    def __enter__(self):
        try:
            self.process = self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process and self.process.running:
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        def answers():
            assert self.process.running, self.process.output()
            return self._answers()

        self.process.start()
        wait_until(answers, f"{type(self).__name__} answers")


class Postgres(Server):
    _numbers = itertools.count()

    def _prepare(self):
        initdb = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
        arguments = {"cwd": self.folder}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            arguments["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        command = [
            initdb,
            "-D",
            "data",
            "-U",
            "werdict",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(command, check=True, capture_output=True, **arguments)
        postgres = Path(initdb).resolve().with_name("postgres")
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        return Process(command, self.folder / "log", **arguments)

    def url(self, database="postgres"):
        return f"postgresql://werdict@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, url=None):
        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            connection.execute(statement)
        return True

    def _answers(self):
        with suppress(psycopg.OperationalError):
            return self.execute("SELECT 1")

    def new_database(self, encoding="UTF8"):
        """The URL of an empty database."""
        name = f"werdict_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding}")
        return self.url(name)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self.process.stop(signal.SIGQUIT)


class Redis(Server):
    def _prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, retry=None)
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        return Process(command, self.folder / "log", cwd=self.folder)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def crash(self):
        self.process.kill()


class TlsRedis(Redis):
    def _prepare(self):
        self.certificate, key = self_signed(self.folder)
        self.url = f"rediss://localhost:{self.port}/0?ssl_ca_certs={self.certificate}"
        self.client = redis.Redis.from_url(self.url, retry=None)
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", 0, "--save", ""]
        command += ["--tls-port", self.port, "--tls-auth-clients", "no"]
        command += ["--tls-cert-file", self.certificate, "--tls-key-file", key]
        return Process(command, self.folder / "log", cwd=self.folder)


def self_signed(folder):
    """The files of a certificate for `localhost`, and of its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = [
        program("openssl"),
        "req",
        "-x509",
        "-nodes",
        "-days",
        "2",
        "-out",
        certificate,
        "-keyout",
        key,
    ]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
