{{- $volumes := (include "artjury.volumes" .Values | fromYaml).volumes }}
{{- range $name, $component := merge (dict "web" .Values.web) .Values.stages }}
{{- $web := eq $name "web" }}
{{- $localCritic := and (eq $name "critique") (eq $.Values.lvlm.provider "local") }}
{{- $gpu := and $.Values.gpu.enabled (or $localCritic (has $name (list "style" "score"))) }}
{{- $resources := deepCopy ($component.resources | default dict) }}
{{- $tolerations := $component.tolerations | default list }}
{{- if $gpu }}
  {{- $resources = merge $resources (dict "limits" (dict $.Values.gpu.resource 1)) }}
  {{- $tolerations = concat $tolerations $.Values.gpu.tolerations }}
{{- end }}
{{- $image := required "Set image.repository to your build." $.Values.image.repository }}
{{- $scope := dict "Values" $.Values "name" $name "component" $component "gpu" $gpu }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels:
    {{- include "artjury.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
spec:
  {{- /* Under KEDA, a number here would undo its scaling at every upgrade. */}}
  {{- if or $web (not $.Values.keda.enabled) }}
  replicas: {{ $component.replicas }}
  {{- end }}
  # A first start downloads the models.
  progressDeadlineSeconds: 1800
  {{- if $gpu }}
  # There may be no spare GPU for the new pod to start on, and work can wait in Kafka.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  {{- end }}
  selector:
    matchLabels:
      {{- include "artjury.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels:
        {{- include "artjury.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
    spec:
      terminationGracePeriodSeconds: {{ add $.Values.grace 15 }}
      # The variables for a Service called artjury-web would look like our settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- with $.Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with $component.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        # Otherwise every start would walk all the pictures.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: artjury
          image: {{ $image }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
          args: {{ ternary (list "serve") (list "worker" $name) $web | toJson }}
          env:
            {{- include "artjury.environment" $scope | trim | nindent 12 }}
          {{- with concat $.Values.envFrom ($component.envFrom | default list) }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - { name: http, containerPort: {{ ternary 8000 9464 $web }} }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            periodSeconds: 20
            failureThreshold: 6
          resources: {{ toJson $resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            {{- range concat $volumes $.Values.volumeMounts }}
            - {{ omit . "emptyDir" "persistentVolumeClaim" "secret" | toJson }}
            {{- end }}
      volumes:
        {{- range concat $volumes $.Values.volumes }}
        - {{ omit . "mountPath" | toJson }}
        {{- end }}
{{- end }}
