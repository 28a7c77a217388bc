# One instance with its stores. docs/operations.md shows how to make the
# secrets that it needs; then: docker compose -f deploy/compose.yaml up --build
name: hotledger

services:
  hotledger:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      HOTLEDGER_REDIS: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379
      HOTLEDGER_POSTGRES: postgres://hotledger:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres:5432/hotledger?sslmode=disable
      HOTLEDGER_API_KEYS: /run/secrets/api-keys
    secrets: [api-keys]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      redis: {condition: service_healthy}
      postgres: {condition: service_healthy}
    cap_drop: [ALL]
    read_only: true
    restart: unless-stopped
    # Longer than --shutdown-timeout.
    stop_grace_period: 30s

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --maxmemory, 2gb, --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 60
    restart: unless-stopped

  postgres:
    image: postgres:15
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: hotledger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hotledger]
      interval: 2s
      retries: 60
    restart: unless-stopped
    shm_size: 256mb

secrets:
  api-keys:
    file: ./api-keys

volumes:
  redis:
  postgres:
