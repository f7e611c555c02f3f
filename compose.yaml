# PostgreSQL and two replicas. Put your settings and a POSTGRES_PASSWORD in .env, then: docker compose up -d
name: chief

x-replica: &replica
  build: .
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    CHIEF_DATABASE_URL: postgres://chief@postgres:5432/chief?sslmode=disable
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a long random one in .env, such as from openssl rand -hex 24}
    CHIEF_DATA_DIR: /data
    CHIEF_HTTP_ADDR: 0.0.0.0:8400
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  chief-1:
    <<: *replica
    ports: ["127.0.0.1:8400:8400"]
    volumes: ["chief-1:/data"]

  chief-2:
    <<: *replica
    ports: ["127.0.0.1:8401:8400"]
    volumes: ["chief-2:/data"]

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: chief
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=chief]
      interval: 2s
      retries: 30

volumes:
  postgres:
  chief-1:
  chief-2:
