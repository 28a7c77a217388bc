# promtool test rules alerts_test.yml
# All is well for twenty minutes, and then everything goes wrong.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: 'up{job="hotledger"}'
        values: 1x20 0x40
      - series: 'hotledger_store_up{job="hotledger", store="redis"}'
        values: 1x20 0x40
      - series: 'hotledger_writable{job="hotledger", partition="0"}'
        values: 1x20 0x40
      - series: 'hotledger_operations_total{job="hotledger", outcome="applied"}'
        values: 0+1000x61
      - series: 'hotledger_operations_total{job="hotledger", outcome="cap_exceeded"}'
        values: 0+1000x61
      - series: 'hotledger_operations_total{job="hotledger", outcome="unavailable"}'
        values: 0x20 100+100x40
      - series: 'hotledger_generation{job="hotledger", partition="0"}'
        values: 3x50 4x10
      - series: 'hotledger_sync_lag_seconds{job="hotledger", partition="0"}'
        values: 0.1x20 30x40
      - series: 'hotledger_backlog_operations{job="hotledger", partition="0"}'
        values: 900x20 600000x40
      - series: 'hotledger_http_request_duration_seconds_bucket{job="hotledger", route="POST /v1/accounts/{id}/debits", le="0.25"}'
        values: 0+100x20 2050+50x40
      - series: 'hotledger_http_request_duration_seconds_bucket{job="hotledger", route="POST /v1/accounts/{id}/debits", le="1"}'
        values: 0+100x61
      - series: 'hotledger_http_request_duration_seconds_bucket{job="hotledger", route="POST /v1/accounts/{id}/debits", le="+Inf"}'
        values: 0+100x61
      - series: 'hotledger_outbox_events{job="hotledger"}'
        values: 0x10 2 0x8 5x40
      - series: 'hotledger_overdue_claims{job="hotledger"}'
        values: 0x10 2 0x8 5x40
      - series: 'hotledger_months_left_seconds{job="hotledger"}'
        values: 7700000x20 3000000x40
      - series: 'hotledger_redis_memory_ratio{job="hotledger"}'
        values: 0.7x20 0.95x40
      - series: 'hotledger_clock_skew_seconds{job="hotledger"}'
        values: 0.5x20 30x40
      - series: 'hotledger_time_ahead_seconds{job="hotledger", instance="right"}'
        values: 0x20 31536000x40
      - series: 'hotledger_time_ahead_seconds{job="hotledger", instance="slow"}'
        values: 3600x20 31539600x40
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="HotledgerDown"}', value: 1}
          - {labels: '{alertname="HotledgerStoreDown"}', value: 1}
          - {labels: '{alertname="HotledgerNotWritable"}', value: 1}
          - {labels: '{alertname="HotledgerOperationsFailing"}', value: 1}
          - {labels: '{alertname="HotledgerRedisRebuilt"}', value: 1}
          - {labels: '{alertname="HotledgerSyncLagging"}', value: 1}
          - {labels: '{alertname="HotledgerBacklogHigh"}', value: 1}
          - {labels: '{alertname="HotledgerSlowDebits"}', value: 1}
          - {labels: '{alertname="HotledgerWebhooksStuck"}', value: 1}
          - {labels: '{alertname="HotledgerClaimsOverdue"}', value: 1}
          - {labels: '{alertname="HotledgerMonthMissing"}', value: 1}
          - {labels: '{alertname="HotledgerRedisNearlyFull"}', value: 1}
          - {labels: '{alertname="HotledgerClocksDiffer"}', value: 1}
          - {labels: '{alertname="HotledgerTimeStandsStill"}', value: 1}
