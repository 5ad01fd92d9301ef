# A whole fleet on one machine. Settings and secrets go in `.env`: see docs/operations.md.
#
#     echo "ARTJURY_WEB__TOKEN=$(openssl rand -hex 24)" >> .env
#     docker compose up --build --detach --wait

name: artjury

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates. The default driver fills the disk.

x-fleet: &fleet
  ARTJURY_KAFKA__BOOTSTRAP: kafka:19092
  ARTJURY_MONGO__URI: mongodb://mongo:27017
  ARTJURY_INTAKE__ROOT: /uploads

x-health: &health
  interval: 10s
  timeout: 10s
  # The first start downloads the models.
  start_period: 30m

x-artjury: &artjury
  <<: *service
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment: *fleet
  volumes:
    - data:/data
    - cache:/cache
    - ${UPLOADS:-uploads}:/uploads:ro
    - /tmp # On disk, as originals of hundreds of megabytes pass through it.
  depends_on:
    kafka: { condition: service_healthy }
    mongo: { condition: service_healthy }
  # A hosted call's 120 s and 15 more, then 15 s to commit and leave the group.
  stop_grace_period: 150s
  healthcheck:
    <<: *health
    test: [CMD, curl, --fail, --noproxy, "*", "http://127.0.0.1:9464/readyz"]

services:
  intake:
    <<: *artjury
    command: [worker, intake]

  style:
    <<: *artjury
    command: [worker, style]

  prompt:
    <<: *artjury
    command: [worker, prompt]

  critique:
    <<: *artjury
    command: [worker, critique]
    environment:
      <<: *fleet
      # These may come from the shell as well as from `.env`.
      ARTJURY_LVLM__PROVIDER:
      ARTJURY_LVLM__MODEL:
      ARTJURY_LVLM__BASE_URL:
      ARTJURY_LVLM__API_KEY:
      ARTJURY_LVLM__CONCURRENCY:
      ARTJURY_LVLM__INPUT_PRICE:
      ARTJURY_LVLM__OUTPUT_PRICE:
      ARTJURY_LVLM__SPENDING_CAP:

  score:
    <<: *artjury
    command: [worker, score]

  aggregate:
    <<: *artjury
    command: [worker, aggregate]

  web:
    <<: *artjury
    command: [serve]
    environment:
      <<: *fleet
      # The app will not start without it. Compose does not insist, so that `make services` works.
      ARTJURY_WEB__TOKEN:
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --noproxy, "*", "http://127.0.0.1:8000/readyz"]
      start_period: 1m

  kafka:
    <<: *service
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # A client is told to come back by the name that its listener advertises, so containers and
      # programs on the host need one each.
      KAFKA_LISTENERS: FLEET://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: FLEET://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: FLEET:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: FLEET
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # 60 days. Offsets must outlast the messages, or a stage that was off does them all again.
      KAFKA_OFFSETS_RETENTION_MINUTES: 86400
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --list, --bootstrap-server, "kafka:19092"]
      interval: 20s
      timeout: 20s
      start_period: 2m

  mongo:
    <<: *service
    # MongoDB 8 does not start on Linux 6.19 to 7.0.13.
    image: mongo:7.0.34
    # Left alone, its cache would take half of the memory that the models need.
    command: [--wiredTigerCacheSizeGB, "1", --quiet]
    ports: ["127.0.0.1:27017:27017"]
    # Not `mongo`, which holds the data of 8.3: see "Upgrading MongoDB" in docs/install.md.
    volumes: ["mongo-7:/data/db"]
    stop_grace_period: 40s
    healthcheck:
      # Not mongosh, which reports its use to its makers.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/27017"]
      interval: 5s
      start_period: 2m

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/artjury/files/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 2m

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    environment:
      # Anyone on this machine may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/artjury.json
      # Each of these would call Grafana's own servers, or Gravatar's.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/artjury.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/artjury.yml:ro
      - ./deploy/helm/artjury/files/dashboard.json:/etc/grafana/dashboards/artjury.json:ro
    depends_on: [prometheus]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m

volumes:
  data:
  cache:
  uploads:
  kafka:
  mongo-7:
  prometheus:
