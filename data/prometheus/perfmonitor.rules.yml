# Recording rules for `pmon serve`. They need a scrape at least every 30 s.
# Each adds up the CPUs and then divides. Where nothing was counted, it has no value.
groups:
  - name: perfmonitor
    rules:
      - record: instance:perfmonitor_ipc:ratio_rate2m
        expr: |
          sum without (cpu, event) (rate(perfmonitor_ratio_dividend_total{event="ipc"}[2m]))
          / (sum without (cpu, event) (rate(perfmonitor_ratio_divisor_total{event="ipc"}[2m])) > 0)
      - record: instance_event:perfmonitor_cache_success:ratio_rate2m
        expr: |
          sum without (cpu) (rate(perfmonitor_ratio_dividend_total{event=~"l(1d|1i|2|3)-success"}[2m]))
          / (sum without (cpu) (rate(perfmonitor_ratio_divisor_total{event=~"l(1d|1i|2|3)-success"}[2m])) > 0)
      - record: instance:perfmonitor_branch_success:ratio_rate2m
        expr: |
          sum without (cpu, event) (rate(perfmonitor_ratio_dividend_total{event="branch-success"}[2m]))
          / (sum without (cpu, event) (rate(perfmonitor_ratio_divisor_total{event="branch-success"}[2m])) > 0)
      - record: instance_event:perfmonitor_topdown:ratio_rate2m
        expr: |
          sum without (cpu) (rate(perfmonitor_ratio_dividend_total{event=~"topdown-(frontend|bad-speculation|backend|retiring)"}[2m]))
          / (sum without (cpu) (rate(perfmonitor_ratio_divisor_total{event=~"topdown-(frontend|bad-speculation|backend|retiring)"}[2m])) > 0)
      - record: instance_event:perfmonitor_events:rate2m
        expr: |
          sum without (cpu) (rate(perfmonitor_events_total[2m]))
      # Below 1, events took turns on the counters, and the values are estimates.
      - record: instance_event:perfmonitor_counted:ratio_rate2m
        expr: |
          sum without (cpu) (rate(perfmonitor_counted_seconds_total[2m]))
          / (sum without (cpu) (rate(perfmonitor_enabled_seconds_total[2m])) > 0)
