{{- if .Values.monitoring.enabled }}
{{- /* A job of its own keeps one release from hiding, or raising, another's alerts. */}}
{{- $job := printf "%s/%s" .Release.Namespace .Release.Name }}
{{- $labels := merge (include "artjury.labels" . | fromYaml) .Values.monitoring.labels }}
{{- range $name, $_ := .Values.stages }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels:
    {{- include "artjury.labels" $ | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "artjury.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
  ports:
    - { name: metrics, port: 9464, targetPort: http }
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "artjury.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 15s
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ quote $job }} }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson $labels }}
spec:
  {{- .Files.Get "files/alerts.yml" | replace `job="artjury"` (printf "job=%q" $job) | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  labels:
    {{- include "artjury.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  artjury.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
