# Quintet as a service on one machine. See docs/reference/deployment.md.
#
#   docker compose up --build --detach --scale worker=3
name: quintet

x-password: &password ${POSTGRES_PASSWORD:?put the output of `openssl rand -hex 24` in .env}

x-service: &service
  restart: unless-stopped
  logging: { driver: local } # Unlike the default, it rotates.

x-job: &job
  image: temporalio/admin-tools:1.31.0
  restart: 'no'

services:
  postgres:
    <<: *service
    image: postgres:16.13-bookworm
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    networks: [database]
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because the server that first fills the volume answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 5s
      start_period: 60s

  schema:
    <<: *job
    command: [sh, /job.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: *password
    networks: [database]
    volumes: [./deploy/schema.sh:/job.sh:ro]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    <<: *service
    image: temporalio/server:1.31.0
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      NUM_HISTORY_SHARDS: 16 # Fixed for the life of the database.
      BIND_ON_IP: 0.0.0.0
      # Its services share one process, and the container's addresses change.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    networks: [database, default]
    # It has no authentication: whoever reaches a port here can start runs and decide gates.
    ports: ['127.0.0.1:${TEMPORAL_PORT:-7233}:7233']
    volumes: [./deploy/dynamic-config.yaml:/etc/temporal/dynamic-config.yaml:ro]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 5s
      start_period: 60s
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    <<: *job
    command: [sh, /job.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      RETENTION: ${TEMPORAL_RETENTION:-365d}
    volumes: [./deploy/namespace.sh:/job.sh:ro]
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    <<: *service
    image: temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # It is served without TLS, and some browsers would then drop the cookie that signals need.
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
    ports: ['127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8080/']
      interval: 10s
      start_period: 30s
    depends_on:
      namespace: { condition: service_completed_successfully }

  worker:
    <<: *service
    build: .
    image: quintet-worker
    pull_policy: build
    # A name without a value is passed on from your shell or .env, if it is set there.
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      GH_TOKEN:
      GH_HOST:
      GITHUB_API_URL:
      GITEA_TOKEN:
      GITEA_URL:
      QUINTET_PAYLOAD_KEY:
      QUINTET_REPOS:
      QUINTET_TURNS:
      QUINTET_CHECKS:
      QUINTET_RUNS:
    env_file:
      - { path: worker.env, required: false }
    # No name, so that each replica has its own. Two workers must never share a home.
    volumes: [/home/node]
    ports: ['127.0.0.1::9464']
    # Draining ends the agents, then pushes checkpoints for up to 20 s.
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Docker's defaults keep bubblewrap from making a sandbox.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    depends_on:
      namespace: { condition: service_completed_successfully }

networks:
  # Workers run what agents wrote, so they are not on it.
  database: { internal: true }

volumes:
  database:
