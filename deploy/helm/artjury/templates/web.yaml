apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-web
  labels:
    {{- include "artjury.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "artjury.selector" . | nindent 4 }}
    app.kubernetes.io/component: web
  ports:
    - { name: http, port: 8000, targetPort: http }
