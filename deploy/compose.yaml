# Heddle in parts, with PostgreSQL and Redis. Settings go in a .env beside this file: see docs/deploying.md.
name: heddle

x-heddle: &heddle
  build: ..
  env_file: .env
  environment:
    DATABASE_URL: postgresql://heddle:${POSTGRES_PASSWORD:?Put one in .env. Make it with openssl rand -hex 32}@postgres/heddle
    REDIS_URL: redis://redis:6379
    # Every part must have the same one.
    HEDDLE_SECRET_KEY: ${HEDDLE_SECRET_KEY:?Put one in .env. Make it with openssl rand -hex 32}
    HEDDLE_HOME: /var/lib/heddle
    HOST: 0.0.0.0
    PORT: "3000"
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  # For a model server on the host.
  extra_hosts: ["host.docker.internal:host-gateway"]
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# Each container has a data folder of its own, since one Heddle runs on a folder at a time. It holds only caches.
services:
  server:
    <<: *heddle
    command: [start, --only, web]
    ports: ["127.0.0.1:${PORT:-3000}:3000"]

  workers:
    <<: *heddle
    command: [start, --only, workers]

  watchdog:
    <<: *heddle
    command: [start, --only, watchdog]
    # It must start while the database is down, to say so. It listens on no port.
    depends_on:
      postgres: { condition: service_started }
    healthcheck: { disable: true }

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: heddle
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put one in .env. Make it with openssl rand -hex 32}
    volumes: ["postgres:/var/lib/postgresql"]
    # Over TCP, which the image's first, passing server does not open.
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, heddle], interval: 3s, retries: 40 }
    shm_size: 256mb
    restart: unless-stopped

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:8
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 3s, retries: 20 }
    restart: unless-stopped

volumes:
  postgres:
