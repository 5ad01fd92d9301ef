{{- if .Values.keda.enabled }}
{{- $kafka := .Values.kafka }}
{{- $sasl := hasPrefix "SASL" $kafka.securityProtocol }}
{{- $authenticated := or $sasl $kafka.caSecret $kafka.certificateSecret }}
{{- $mechanisms := dict
  "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512"
}}
{{- $topics := dict
  "intake" "uploads" "style" "ingested" "prompt" "styled"
  "critique" "prompted" "score" "styled" "aggregate" "outcomes"
}}
{{- range $name, $stage := .Values.stages }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels:
    {{- include "artjury.labels" $ | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ $.Release.Name }}-{{ $name }}
  minReplicaCount: {{ $stage.replicas }}
  maxReplicaCount: {{ max $stage.replicas $stage.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      # Each step halts the stage for a rebalance, and a new worker must load its model.
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 60
          policies: [{ type: Percent, value: 100, periodSeconds: 180 }]
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{ type: Pods, value: 1, periodSeconds: 300 }]
  triggers:
    {{- range $lane := list "live" "backfill" }}
    {{- $backfill := eq $lane "backfill" }}
    {{- $suffix := ternary ".backfill" "" $backfill }}
    {{- $topic := get $topics $name }}
    - type: kafka
      name: {{ $lane }}
      metadata:
        bootstrapServers: {{ quote $kafka.bootstrap }}
        consumerGroup: {{ $kafka.prefix }}.{{ $name }}{{ $suffix }}
        {{- /* Both lanes read the one topic of uploads. */}}
        topic: {{ $kafka.prefix }}.{{ $topic }}{{ ternary "" $suffix (eq $topic "uploads") }}
        lagThreshold: {{ mul $stage.lag (ternary $.Values.keda.backfillFactor 1 $backfill) | quote }}
        offsetResetPolicy: earliest
        version: {{ quote $.Values.keda.kafkaVersion }}
        tls: {{ hasSuffix "SSL" $kafka.securityProtocol | ternary "enable" "disable" }}
        sasl: {{ ternary (get $mechanisms $kafka.saslMechanism) "none" $sasl }}
      {{- if $authenticated }}
      authenticationRef:
        name: {{ $.Release.Name }}-kafka
      {{- end }}
    {{- end }}
{{- end }}
{{- if $authenticated }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ .Release.Name }}-kafka
  labels:
    {{- include "artjury.labels" . | nindent 4 }}
spec:
  secretTargetRef:
    {{- if $sasl }}
    - { parameter: username, name: {{ quote .Values.secret }}, key: kafka-username }
    - { parameter: password, name: {{ quote .Values.secret }}, key: kafka-password }
    {{- end }}
    {{- with $kafka.caSecret }}
    - { parameter: ca, name: {{ quote . }}, key: ca.crt }
    {{- end }}
    {{- with $kafka.certificateSecret }}
    - { parameter: cert, name: {{ quote . }}, key: tls.crt }
    - { parameter: key, name: {{ quote . }}, key: tls.key }
    {{- end }}
{{- end }}
{{- end }}
