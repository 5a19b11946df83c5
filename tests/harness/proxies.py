"""A real PgBouncer and a real nginx, in front of servers that a test has started."""

import os
import re
import shutil
import socket
from contextlib import ExitStack, suppress

import psycopg

from tests.harness.processes import Process
from tests.harness.servers import Server, self_signed
from tests.prerequisites import ROOT, program


class _Proxy(Server):
    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def crash(self):
        self.process.kill()


class PgBouncer(_Proxy):
    """In transaction mode, with fewer connections than werdict opens."""

    _CONNECTIONS = 3

    def __init__(self, postgres):
        super().__init__()
        self._postgres = postgres

    def _prepare(self):
        (self.folder / "users").write_text('"werdict" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = users\npool_mode = transaction\n"
            f"default_pool_size = {self._CONNECTIONS}\n"
        )
        arguments = {}
        # It refuses to run as root.
        if os.geteuid() == 0:
            arguments["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        command = [program("pgbouncer", "/usr/sbin"), "pgbouncer.ini"]
        return Process(command, self.folder / "log", cwd=self.folder, **arguments)

    def new_database(self):
        self.url = self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self.port}/")
        return self.url

    def values(self, statement):
        """What each of its connections to PostgreSQL answers."""
        with ExitStack() as stack:
            held = (stack.enter_context(psycopg.connect(self.url)) for _ in range(self._CONNECTIONS))
            return {connection.execute(statement).fetchone()[0] for connection in held}


class Nginx(_Proxy):
    """With the `server` block that the manual gives."""

    def __init__(self, upstream):
        super().__init__()
        self._upstream = upstream
        self.url = f"https://localhost:{self.port}"

    def _prepare(self):
        self.certificate, key = self_signed(self.folder)
        block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)[1]
        for documented, ours in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/werdict.crt": self.certificate,
            "/etc/ssl/werdict.key": key,
            "http://127.0.0.1:8000": self._upstream,
        }.items():
            assert documented in block
            block = block.replace(documented, str(ours))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {self.folder}/{kind};\n" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}}\n"
            f"http {{ access_log off;\n{folders}{block}}}"
        )
        command = [program("nginx", "/usr/sbin"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        return Process(command, self.folder / "log")
