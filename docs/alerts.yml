# Prometheus alert rules for Holdfast. Add this file to rule_files, and fit the limits to your service.
# They need a scrape at least once a minute. operations.md says what to do about each alert.
# The metric names are those of Micrometer's Prometheus registry and OpenTelemetry's Prometheus exporter,
# which the tests check with promtool. Other exporters may drop _total and _seconds, or use milliseconds.
groups:
  - name: holdfast
    rules:
      # A lock's counters appear at its first use, so a loss can be in their very first sample, where
      # increase() sees no rise. The second half finds that. If you leave fixed leases to run out on
      # purpose, add {reason!="expired"} throughout.
      - alert: HoldfastLockLost
        expr: |
          count by (job, manager, template, reason) (
            increase(holdfast_lock_lost_total[10m]) > 0
            or (
              holdfast_lock_lost_total > 0
              unless holdfast_lock_lost_total == last_over_time(holdfast_lock_lost_total[1d] offset 10m)
            )
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} lost a hold of {{ $labels.template }} ({{ $labels.reason }}), so two holders may have overlapped"
          runbook: operations.md#lost

      # A single burst has left the window by the time this would fire.
      - alert: HoldfastUnavailable
        expr: sum by (job, manager) (rate(holdfast_lock_unavailable_total[3m])) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} keeps failing to take locks, because Redis refuses or does not answer"
          runbook: operations.md#unavailable

      - alert: HoldfastRenewalsFailing
        expr: sum by (job, manager) (rate(holdfast_lock_renewal_failures_total[3m])) > 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} keeps failing to renew leases, and may lose its holds"
          runbook: operations.md#unavailable

      # Nodes that are down export nothing, so alert on Prometheus's own "up" as well.
      - alert: HoldfastNoLeader
        expr: sum by (job, manager, template) (holdfast_lock_held{kind="leader"}) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No node of {{ $labels.job }} leads {{ $labels.template }}"
          runbook: operations.md#stuck

      # Grants of other names under the same template keep this quiet. Candidates for leader always wait.
      - alert: HoldfastLockStuck
        expr: |
          sum by (job, manager, template) (holdfast_lock_waiting{kind!="leader"}) > 0
          unless
          sum by (job, manager, template) (increase(holdfast_lock_wait_seconds_count{outcome="granted"}[3m])) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "Callers in {{ $labels.job }} wait for {{ $labels.template }}, and none gets it"
          runbook: operations.md#stuck

      # The mean time leaves out calls that only try once, for which "busy" is normal.
      - alert: HoldfastWaitsRunOut
        expr: |
          sum by (job, manager, template) (rate(holdfast_lock_wait_seconds_sum{outcome="busy"}[3m]))
          /
          sum by (job, manager, template) (rate(holdfast_lock_wait_seconds_count{outcome="busy"}[3m]))
          > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Callers in {{ $labels.job }} keep waiting for {{ $labels.template }} and giving up"
          runbook: operations.md#stuck

      # A mean, because Micrometer exports no buckets by default.
      - alert: HoldfastWaitsSlow
        expr: |
          sum by (job, manager, template) (rate(holdfast_lock_wait_seconds_sum{outcome="granted", kind!="leader"}[3m]))
          /
          sum by (job, manager, template) (rate(holdfast_lock_wait_seconds_count{outcome="granted", kind!="leader"}[3m]))
          > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Callers in {{ $labels.job }} wait {{ $value | humanizeDuration }} on average for {{ $labels.template }}"
          runbook: operations.md#slow
