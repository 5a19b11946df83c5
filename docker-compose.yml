# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose up --detach --build --scale worker=2

x-werdict: &werdict
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  environment:
    WERDICT_DATABASE_URL: postgresql://werdict@postgres:5432/werdict
    WERDICT_BROKER_URL: redis://redis:6379/0
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one and put it in .env}
  # Any of docs/settings.md, such as WERDICT_API_PROCESSES=4 for an API that uses four cores.
  env_file:
    - path: .env
      required: false
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  api:
    <<: *werdict
    command: [werdict, serve, --host, 0.0.0.0, --port, "8000"]
    # Each open connection takes a file descriptor.
    ulimits:
      nofile: 65536
    # Loopback only: put a proxy with TLS in front.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["api:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *werdict
    command: [werdict, worker, --concurrency, "2", --heartbeat-file, /data/heartbeat]
    healthcheck:
      test: [CMD-SHELL, "find /data/heartbeat -mmin -1 | grep -q ."]
      interval: 30s
      timeout: 5s
      start_period: 60s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: werdict
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one and put it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, werdict]
      interval: 5s
      timeout: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing is saved: the database can always send its messages again.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 5s

volumes:
  api:
  postgres:
