groups:
  - name: hotledger
    rules:
      - alert: HotledgerDown
        expr: up{job="hotledger"} == 0 or absent(up{job="hotledger"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: An instance does not answer scrapes.

      - alert: HotledgerStoreDown
        expr: min by (job, store) (hotledger_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: An instance cannot reach this store. /v1/status gives the error.

      - alert: HotledgerNotWritable
        expr: min by (job, partition) (hotledger_writable) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This partition refuses writes. /v1/status says why.

      - alert: HotledgerOperationsFailing
        expr: >
          sum by (job) (rate(hotledger_operations_total{outcome=~"unavailable|outcome_unknown"}[5m]))
          / sum by (job) (rate(hotledger_operations_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of operations get 503 or 504.

      - alert: HotledgerRedisRebuilt
        expr: max by (job, partition) (hotledger_generation) > min by (job, partition) (min_over_time(hotledger_generation[15m]))
        labels: {severity: warning}
        annotations:
          summary: Redis was rebuilt from SQL. Read the incident in /v1/status, and run hotledger reconcile.

      - alert: HotledgerSyncLagging
        expr: max by (job, partition) (hotledger_sync_lag_seconds) > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Operations wait over 10 s for SQL, and exist only in Redis meanwhile.

      - alert: HotledgerBacklogHigh
        # Half of the default --max-backlog.
        expr: max by (job, partition) (hotledger_backlog_operations) > 500000
        labels: {severity: critical}
        annotations:
          summary: The backlog is nearing the limit at which writes get 503.

      - alert: HotledgerMonthMissing
        # Months are made three ahead, so two have been missed.
        expr: max by (job) (hotledger_months_left_seconds) < 45 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The coming months have no partitions, and writes may stop when one begins. Run hotledger migrate.

      - alert: HotledgerRedisNearlyFull
        expr: max by (job) (hotledger_redis_memory_ratio) > 0.9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Redis is nearing maxmemory, at which writes get 503.

      - alert: HotledgerClocksDiffer
        expr: hotledger_clock_skew_seconds > 10
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: This instance's clock and Redis's are over 10 s apart. From a minute on, its writes get 503.

      - alert: HotledgerTimeStandsStill
        # The least, since one instance with a slow clock also sees the ledger ahead.
        expr: min by (job) (hotledger_time_ahead_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The ledger's time is in the future, so rate limits, caps and holds go wrong. Run hotledger doctor.

      - alert: HotledgerSlowDebits
        expr: >
          histogram_quantile(0.99, sum by (job, le)
          (rate(hotledger_http_request_duration_seconds_bucket{route="POST /v1/accounts/{id}/debits"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of debits take more than 250 ms.

      - alert: HotledgerWebhooksStuck
        # Remove this rule if you have no --webhook-url: events then wait until they are dropped.
        expr: max by (job) (hotledger_outbox_events) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Events have been waiting for 30 minutes. They are retried for 72 hours, and hotledger events lists them.

      - alert: HotledgerClaimsOverdue
        expr: max by (job) (hotledger_overdue_claims) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Holds are not expiring, or transfers between partitions are not arriving.
