image:
  # Required. Build deploy/Dockerfile and push it there.
  repository: ""
  # Empty, the chart's appVersion.
  tag: ""
  pullSecrets: []

# The name of a Secret that you create. Each key reaches only the pods that need it.
#   mongo-uri                         always
#   web-token                         for the web app
#   lvlm-api-key                      if the provider takes a key
#   kafka-username, kafka-password    with a SASL protocol
secret: artjury

kafka:
  # Required. With KEDA, use a name that resolves from KEDA's namespace too.
  bootstrap: ""
  prefix: artjury
  # Of topics that do not exist yet. It is also the most workers that a stage can use.
  partitions: 12
  securityProtocol: PLAINTEXT
  saslMechanism: PLAIN
  # A Secret with ca.crt. Empty, the system's authorities.
  caSecret: ""
  # A Secret with tls.crt and tls.key, if the brokers ask for a client certificate.
  certificateSecret: ""

# The pictures that all pods share. One of the two is required.
images:
  # s3://bucket/prefix. Credentials come from `serviceAccountName` or `envFrom`.
  bucket: ""
  # A ReadWriteMany PersistentVolumeClaim.
  claim: ""

# A ReadWriteMany claim for models and compiled code. Empty, each new pod downloads and compiles.
cacheClaim: ""

lvlm:
  provider: local

gpu:
  # One GPU for each pod of style and score, and of critique if the provider is local.
  enabled: true
  resource: nvidia.com/gpu
  tolerations:
    - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }

# Seconds in which a worker finishes its work after SIGTERM. Its pod is given 15 more. Keep it
# above ARTJURY_LVLM__TIMEOUT, as a hosted call that is cut short is paid for again.
grace: 135

# For every pod. `env` takes any setting by name, such as ARTJURY_LVLM__MODEL, but no secret.
env: {}
envFrom: []
volumes: []
volumeMounts: []
serviceAccountName: ""

# A stage also takes `env`, `envFrom`, `nodeSelector` and `tolerations` of its own. With KEDA,
# `replicas` is the fewest, and it runs a worker for each `lag` unfinished messages.
stages:
  intake:
    replicas: 1
    maxReplicas: 12
    lag: 1000
    resources: { requests: { cpu: 2, memory: 2Gi }, limits: { memory: 6Gi } }
  style:
    replicas: 1
    maxReplicas: 2
    lag: 5000
    resources: { requests: { cpu: 4, memory: 4Gi }, limits: { memory: 8Gi } }
  prompt:
    replicas: 1
    maxReplicas: 2
    lag: 20000
    resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
  critique:
    replicas: 1
    # A hosted provider's quota is a ceiling that more workers do not raise.
    maxReplicas: 4
    lag: 200
    resources: { requests: { cpu: 2, memory: 4Gi }, limits: { memory: 8Gi } }
  score:
    replicas: 1
    maxReplicas: 4
    lag: 5000
    resources: { requests: { cpu: 4, memory: 4Gi }, limits: { memory: 8Gi } }
  aggregate:
    replicas: 1
    maxReplicas: 4
    lag: 20000
    resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { memory: 1Gi } }

# With no replicas there is no web app, and no need for a token.
web:
  replicas: 1
  resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }

keda:
  enabled: false
  # A backfill adds a worker for this many times a stage's `lag`.
  backfillFactor: 10
  # The protocol that KEDA speaks. Its default is older than Kafka 4 supports.
  kafkaVersion: "2.8.0"

monitoring:
  # A ServiceMonitor and a PrometheusRule for the Prometheus Operator, and the dashboard as a
  # ConfigMap for Grafana's sidecar.
  enabled: false
  # Those by which your Prometheus selects its monitors and rules.
  labels: {}
