"""No Docker engine is needed: the file's own commands run here, against real servers."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import yaml

from tests.harness.deployments import Deployment, submit
from tests.harness.processes import Process, wait_until
from tests.harness.servers import Redis
from tests.prerequisites import ROOT, program

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_every_service_is_watched_and_only_the_api_is_published():
    assert SERVICES.keys() == {"api", "worker", "postgres", "redis"}
    assert all(
        service["restart"] == "unless-stopped" and service["healthcheck"] for service in SERVICES.values()
    )
    assert {name: service["ports"] for name, service in SERVICES.items() if "ports" in service} == {
        "api": ["127.0.0.1:8000:8000"]
    }


def test_the_commands_and_health_checks_work(tmp_path, postgres):
    with Redis() as redis, Deployment(tmp_path) as here:
        # Only addresses and paths differ from a container's.
        changes = {
            "postgresql://werdict@postgres:5432/werdict": postgres.new_database(),
            "redis://redis:6379/0": redis.url,
            "0.0.0.0": "127.0.0.1",
            "8000": here.url.rpartition(":")[2],
            "/data/": f"{here.data_dir}/",
        }
        pattern = re.compile("|".join(map(re.escape, changes)))

        def local(words):
            return [pattern.sub(lambda found: changes[found[0]], word) for word in words]

        def environment(service):
            given = SERVICES[service].get("environment", {})
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            return (
                here.env
                | dict(zip(given, local(given.values()), strict=True))
                | {"PATH": path, "no_proxy": "*"}
            )

        def healthy(service, *more):
            kind, *words = local(SERVICES[service]["healthcheck"]["test"])
            command = [words[0], *more, *words[1:]] if kind == "CMD" else ["sh", "-c", *words]
            return subprocess.run(command, env=environment(service), capture_output=True).returncode == 0

        program("pg_isready"), program("redis-cli")
        assert healthy("postgres", "--port", str(postgres.port)) and healthy("redis", "-p", str(redis.port))
        here.data_dir.mkdir()
        with ExitStack() as running:
            for name in ("api", "worker"):
                assert not healthy(name)
                process = Process(local(SERVICES[name]["command"]), tmp_path / name, env=environment(name))
                running.callback(process.start().kill)
            wait_until(lambda: healthy("api") and healthy("worker"), "both are healthy")
            job = submit(here.client(), wait=60, reference="a b c", hypothesis="a c")
            assert job["result"]["metrics"]["deletions"] == 1
