{{- define "artjury.selector" -}}
app.kubernetes.io/name: artjury
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "artjury.labels" -}}
{{ include "artjury.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
