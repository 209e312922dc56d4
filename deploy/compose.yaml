# Needs TCID_HOST and REDIS_PASSWORD in deploy/.env, and the files of `tcid-bot setup`. See docs/deploying.md.
name: tcid

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates.

x-bot: &bot
  <<: *confined
  image: tcid
  pull_policy: never # The `key` service builds it.
  env_file: ${TCID_DATA_DIR:-${XDG_STATE_HOME:-${HOME}/.local/state}/tcid}/tcid.env
  environment:
    TCID_PRIVATE_KEY_FILE: /key/app.pem # In place of the host's path in tcid.env.
    TCID_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379
  volumes:
    - key:/key:ro
    - /tmp # On disk: a scan's archive takes up to 1 GB, which a tmpfs would count as memory.
  networks: [default, store]
  mem_limit: 512m
  depends_on:
    key:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *bot
  mem_limit: 1g # A file at the size limit takes about 550 MB.
  stop_grace_period: 11m # A running job is finished first, and may take 10 minutes.
  healthcheck:
    disable: true # The image's check is for the receiver. A worker has no port.

services:
  proxy:
    <<: *confined
    image: caddy:2
    cap_add: [NET_BIND_SERVICE]
    environment:
      TCID_HOST: ${TCID_HOST:?set it in deploy/.env to the public host name}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    tmpfs: [/config]
    depends_on: [web]

  web:
    <<: *bot
    command: [tcid-bot, web, --host, 0.0.0.0]
    stop_grace_period: 40s

  reviews:
    <<: *worker
    command: [tcid-bot, worker, --only, reviews]

  scans:
    <<: *worker
    command: [tcid-bot, worker, --only, scans]

  redis:
    <<: *confined
    image: redis:7
    user: redis
    # A job is on disk before its webhook is answered, and is never evicted.
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 1m

  # Compose mounts a secret with the host's owner and mode, 600, which the bot's user cannot read.
  # This runs once at each start, and gives that user a copy.
  key:
    <<: *confined
    image: tcid
    build: ..
    pull_policy: build
    restart: "no"
    user: "0:0"
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    network_mode: none
    command: [install, -o, "10001", -g, "10001", -m, "400", /run/secrets/app.pem, /key/app.pem]
    secrets: [app.pem]
    volumes: ["key:/key"]
    healthcheck:
      disable: true

secrets:
  app.pem:
    file: ${TCID_DATA_DIR:-${XDG_STATE_HOME:-${HOME}/.local/state}/tcid}/app.pem

networks:
  store:
    internal: true

volumes:
  certificates:
  key:
  redis:
