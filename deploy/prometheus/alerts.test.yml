# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy node with one passing fault raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="postern"}', values: 1+0x120 }
      - { series: 'postern_database_up{job="postern"}', values: 1+0x120 }
      - { series: 'postern_faults_total{job="postern"}', values: 0+0x110 1+0x10 }
      - { series: 'postern_messages_total{job="postern",action="deliver"}', values: 0+10x120 }
      - { series: 'postern_messages_total{job="postern",action="quarantine"}', values: 0+30x120 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 2h, exp_samples: [] }

  - name: a node in every kind of trouble
    interval: 1m
    input_series:
      - { series: 'up{job="postern"}', values: 0+0x120 }
      - { series: 'postern_database_up{job="postern"}', values: 0+0x120 }
      - { series: 'postern_faults_total{job="postern"}', values: 0+1x120 }
      - { series: 'postern_upstream_errors_total{job="postern"}', values: 0+1x120 }
      - { series: 'postern_scan_duration_seconds_bucket{job="postern",le="2.5"}', values: 0+5x120 }
      - { series: 'postern_scan_duration_seconds_bucket{job="postern",le="5"}', values: 0+10x120 }
      - { series: 'postern_scan_duration_seconds_bucket{job="postern",le="+Inf"}', values: 0+10x120 }
      - { series: 'postern_messages_total{job="postern",action="quarantine"}', values: 0+10x120 }
      - { series: 'postern_quarantine_messages{job="postern"}', values: 200000+0x120 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 2h, exp_samples: [{ value: 7 }] }

  - name: a node that sees no mail
    interval: 1m
    input_series:
      - { series: 'postern_messages_total{job="postern",action="deliver"}', values: 5+0x780 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="PosternSeesNoMail",alertstate="firing"})
        eval_time: 13h
        exp_samples: [{ value: 1 }]
