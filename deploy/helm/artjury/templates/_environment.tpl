{{/* One component's variables. It takes `Values`, `name`, `component` and `gpu`. */}}
{{- define "artjury.environment" -}}
{{- $kafka := .Values.kafka }}
{{- if eq (empty .Values.images.bucket) (empty .Values.images.claim) }}
  {{- fail "Set one of images.bucket and images.claim: all pods must see the same pictures." }}
{{- end }}

{{- $own := dict
  "ARTJURY_IMAGES" (.Values.images.bucket | default "/images")
  "ARTJURY_KAFKA__BOOTSTRAP" (required "Set kafka.bootstrap to your brokers." $kafka.bootstrap)
  "ARTJURY_KAFKA__PREFIX" $kafka.prefix
  "ARTJURY_KAFKA__PARTITIONS" $kafka.partitions
  "ARTJURY_KAFKA__SECURITY_PROTOCOL" $kafka.securityProtocol
  "ARTJURY_KAFKA__SASL_MECHANISM" $kafka.saslMechanism
  "ARTJURY_LVLM__PROVIDER" .Values.lvlm.provider
  "ARTJURY_WORKER__GRACE" .Values.grace
}}
{{- if $kafka.caSecret }}
  {{- $_ := set $own "ARTJURY_KAFKA__CA_FILE" "/kafka/ca/ca.crt" }}
{{- end }}
{{- if $kafka.certificateSecret }}
  {{- $_ := set $own "ARTJURY_KAFKA__CERT_FILE" "/kafka/client/tls.crt" }}
  {{- $_ := set $own "ARTJURY_KAFKA__KEY_FILE" "/kafka/client/tls.key" }}
{{- end }}
{{- if .gpu }}
  {{- $_ := set $own "ARTJURY_MODELS__DEVICE" "cuda" }}
{{- end }}

{{- $secrets := dict }}
{{- if has .name (list "intake" "critique" "aggregate" "web") }}
  {{- $_ := set $secrets "ARTJURY_MONGO__URI" "mongo-uri" }}
{{- end }}
{{- if eq .name "critique" }}
  {{- $_ := set $secrets "ARTJURY_LVLM__API_KEY" "lvlm-api-key" }}
{{- else if eq .name "web" }}
  {{- $_ := set $secrets "ARTJURY_WEB__TOKEN" "web-token" }}
{{- end }}
{{- if hasPrefix "SASL" $kafka.securityProtocol }}
  {{- $_ := set $secrets "ARTJURY_KAFKA__USERNAME" "kafka-username" }}
  {{- $_ := set $secrets "ARTJURY_KAFKA__PASSWORD" "kafka-password" }}
{{- end }}

{{- $given := mergeOverwrite (deepCopy .Values.env) (.component.env | default dict) }}
{{- range $name, $value := $given }}
  {{- if or (hasKey $own $name) (hasKey $secrets $name) }}
    {{- fail (printf "The chart sets %s. Take it out of env, and see values.yaml." $name) }}
  {{- end }}
  {{- $_ := set $own $name $value }}
{{- end }}

{{- range $name, $value := $own }}
- name: {{ $name }}
  {{- /* Helm would print a large number as 5e+08, and a map in Go's notation. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- range $name, $key := $secrets }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef:
      name: {{ $.Values.secret | quote }}
      key: {{ $key }}
      optional: {{ eq $key "lvlm-api-key" }}
{{- end }}
{{- if not (hasKey $own "OMP_NUM_THREADS") }}
{{- /* PyTorch would otherwise start a thread for every core of the node. */}}
- name: OMP_NUM_THREADS
  valueFrom:
    resourceFieldRef: { resource: requests.cpu }
{{- end }}
{{- end }}
