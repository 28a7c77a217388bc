rule_files: [alerts.yml]

scrape_configs:
  - job_name: hotledger
    scrape_interval: 15s
    # The file holds the secret of a key with the role read.
    authorization:
      credentials_file: /etc/prometheus/hotledger-key
    # Name every instance: counters are per instance, so a load balancer will not do.
    static_configs:
      - targets: ["127.0.0.1:8080"]
