global:
  scrape_interval: 10s
  evaluation_interval: 30s

# The rules are kept in the chart, which cannot read outside itself. Compose mounts them here.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: artjury
    # Docker answers a service's name with the address of every replica.
    dns_sd_configs:
      - names: [intake, style, prompt, critique, score, aggregate]
        type: A
        port: 9464
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
