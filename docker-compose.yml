# Settings, and POSTGRES_PASSWORD, go in a file named .env. See docs/deployment.md.

x-footnote: &footnote
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://footnote@db/footnote
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a password in .env}
  volumes:
    - data:/data
    - models:/models
  depends_on:
    db:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  db:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: footnote
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a password in .env}
    # As for the embedded database. The last two keep the documents' text out of the log.
    command: >-
      postgres -c max_connections=300 -c shared_buffers=256MB -c work_mem=32MB -c maintenance_work_mem=1GB
      -c max_wal_size=2GB -c random_page_cost=1.1 -c jit=off
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 2gb # A parallel index build puts all of maintenance_work_mem there.
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, on which the server that makes a new database does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=footnote]
      interval: 5s
      start_period: 1m
    stop_grace_period: 1m
    restart: unless-stopped

  web:
    <<: *footnote
    command: [web, --host=0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8000/healthz"]
      interval: 10s
      start_period: 15m # The first start downloads and compiles the models.

  worker:
    <<: *footnote
    command: [worker, --heartbeat-file=/tmp/heartbeat]
    cpu_shares: 128 # Questions go first when the CPU is short. Niceness counts only within a container.
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
      interval: 10s
      start_period: 2m

  ollama:
    image: ollama/ollama
    profiles: [ollama]
    environment:
      OLLAMA_CONTEXT_LENGTH: ${RAG_LLM_CONTEXT:-4096}
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 30s
    restart: unless-stopped

volumes:
  database:
  data:
  models:
  ollama:
