apiVersion: 1
providers:
  - name: artjury
    type: file
    options:
      path: /etc/grafana/dashboards
