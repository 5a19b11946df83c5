"""werdict beside the software that people put around it."""

import re
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest
from kombu.exceptions import OperationalError
from sqlalchemy import select

from tests.faults.scenes import PAIR, assert_right, assert_working
from tests.harness.deployments import deployed, submit
from tests.harness.processes import free_port
from tests.harness.proxies import Nginx, PgBouncer
from tests.harness.servers import Redis, TlsRedis
from werdict_store.database import Database
from werdict_store.postgresql import connection_parameters
from werdict_store.settings import Settings
from werdict_worker.broker import QUEUE, TASK, Broker
from werdict_worker.celery_worker import celery_app


@pytest.fixture(scope="module")
def tls_redis():
    with TlsRedis() as redis:
        yield redis


def test_a_cluster_behind_pgbouncer_and_on_redis_with_tls(tmp_path, postgres, tls_redis):
    with PgBouncer(postgres) as pooler, deployed(tmp_path, pooler, tls_redis) as service:
        client = service.client()
        with ThreadPoolExecutor(8) as pool:
            for job in pool.map(lambda _: submit(client, **PAIR), range(40)):
                assert_right(client, job["id"])
        service.run("admin", "backup", tmp_path / "backup")
        # Whoever shares the pooler's connections must not inherit our settings.
        assert pooler.values("SHOW idle_in_transaction_session_timeout") == {"0"}


@pytest.mark.parametrize(
    ("address", "accepted"),
    [
        ("localhost:{port}/1", False),
        ("localhost:{port}/1?ssl_cert_reqs=CERT_REQUIRED", False),
        ("127.0.0.1:{port}/1?ssl_ca_certs={certificate}", False),
        ("localhost:{port}/1?ssl_ca_certs={certificate}", True),
        ("localhost:{port}/1?ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED", True),
        ("localhost:{port}/1?ssl_ca_certs={certificate}&ssl_cert_reqs=required", True),
        ("localhost:{port}/1?ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_celery_and_our_own_client_verify_redis_alike(tls_redis, address, accepted):
    url = "rediss://" + address.format(port=tls_redis.port, certificate=tls_redis.certificate)
    assert (Broker(url).pending() is not None) == accepted
    with celery_app(url).connection_for_write() as connection:
        if accepted:
            connection.ensure_connection(max_retries=0)
        else:
            with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
                connection.ensure_connection(max_retries=0)


@pytest.mark.parametrize("variable", ["CELERY_BROKER_URL", "CELERY_BROKER_READ_URL"])
def test_celery_reads_our_messages_whatever_its_own_variables_say(monkeypatch, variable):
    with Redis() as redis:
        monkeypatch.setenv(variable, redis.url.removesuffix("0") + "5")
        Broker(redis.url).publish([7, 8])
        with celery_app(redis.url).connection_for_read() as connection:
            first = connection.default_channel.basic_get(QUEUE, no_ack=True)
        assert (first.headers["task"], first.decode()) == (TASK, [[7], {}, {}])
        assert Broker(redis.url).pending() == {8}


def test_a_postgresql_url_may_name_several_hosts_and_its_own_timeout(postgres):
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{postgres.port}"
    url = f"postgresql://werdict@{hosts}/postgres?connect_timeout=7&target_session_attrs=read-write"
    with closing(Database(Settings(database_url=url))) as database, database.read() as session:
        assert session.scalar(select(1)) == 1
    assert connection_parameters(url)["connect_timeout"] == "7"


def test_a_worker_scores_where_processes_are_spawned(tmp_path, postgres, monkeypatch):
    monkeypatch.setenv("START_METHOD", "spawn")
    with Redis() as redis, deployed(tmp_path, postgres, redis, 1, module="tests.faults.sabotaged") as service:
        assert_working(service.client())
        assert any("spawn_main" in str(process.cmdline()) for process in service.workers[0].family())


def test_signing_in_behind_the_manuals_nginx_with_tls(tmp_path):
    with deployed(tmp_path, workers=1, trusted_proxy="127.0.0.1") as service, Nginx(service.url) as nginx:
        trust = ssl.create_default_context(cafile=nginx.certificate)
        with httpx2.Client(
            base_url=nginx.url, verify=trust, trust_env=False, follow_redirects=True
        ) as browser:
            form = browser.get("/history")
            assert str(form.url).startswith(f"{nginx.url}/sign-in")
            fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form.text))
            page = browser.post("/sign-in", data=fields | {"key": service.admin_key})
            assert (page.status_code, page.url) == (200, f"{nginx.url}/history")
            assert {cookie.name: cookie.secure for cookie in browser.cookies.jar}["werdict_session"]
            job = submit(service.client(), wait=60, **PAIR)
            export = browser.get(f"/jobs/{job['id']}/export?format=txt")
            assert export.text == service.client().get(f"/v1/jobs/{job['id']}/export?format=txt").text


def test_forwarded_headers_are_believed_only_from_the_trusted_proxy(embedded):
    reply = embedded.client().get("/sign-in", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" not in reply.headers["Set-Cookie"]
