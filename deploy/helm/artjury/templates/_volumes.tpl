{{/* A list of volumes, each with the `mountPath` at which every pod sees it. */}}
{{- define "artjury.volumes" -}}
volumes:
  - { name: tmp, mountPath: /tmp, emptyDir: {} }
  # It outlives a container, so intake learns from it which picture killed the last one.
  - { name: data, mountPath: /data, emptyDir: {} }
  - name: cache
    mountPath: /cache
    {{- if .cacheClaim }}
    persistentVolumeClaim: { claimName: {{ quote .cacheClaim }} }
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- with .images.claim }}
  - { name: images, mountPath: /images, persistentVolumeClaim: { claimName: {{ quote . }} } }
  {{- end }}
  {{- with .kafka.caSecret }}
  - { name: kafka-ca, mountPath: /kafka/ca, secret: { secretName: {{ quote . }} } }
  {{- end }}
  {{- with .kafka.certificateSecret }}
  - { name: kafka-client, mountPath: /kafka/client, secret: { secretName: {{ quote . }} } }
  {{- end }}
{{- end }}
