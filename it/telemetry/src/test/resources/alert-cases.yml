# Cases for "promtool test rules", with a sample each minute. In values, "1+2x3" is 1 3 5 7, and "_x3" is three gaps.
rule_files:
  - ../../../../../docs/alerts.yml
tests:
  - name: a loss fires for ten minutes
    interval: 1m
    input_series:
      - series: 'holdfast_lock_lost_total{job="orders", instance="a", template="stock", reason="removed"}'
        values: 0x14 1x20
    alert_rule_test:
      - {eval_time: 14m, alertname: HoldfastLockLost}
      - eval_time: 15m
        alertname: HoldfastLockLost
        exp_alerts:
          - exp_labels: {job: orders, template: stock, reason: removed, severity: critical}
            exp_annotations:
              summary: orders lost a hold of stock (removed), so two holders may have overlapped
              runbook: operations.md#lost
      - {eval_time: 26m, alertname: HoldfastLockLost}

  - name: a loss in a counter's first sample fires
    interval: 1m
    input_series:
      - series: 'holdfast_lock_lost_total{job="orders", instance="a", template="stock", reason="removed"}'
        values: _x15 1x20
    alert_rule_test:
      - eval_time: 15m
        alertname: HoldfastLockLost
        exp_alerts:
          - exp_labels: {job: orders, template: stock, reason: removed, severity: critical}
            exp_annotations:
              summary: orders lost a hold of stock (removed), so two holders may have overlapped
              runbook: operations.md#lost
      - {eval_time: 26m, alertname: HoldfastLockLost}

  - name: a loss just before its node ends goes on firing
    interval: 1m
    input_series:
      - series: 'holdfast_lock_lost_total{job="orders", instance="a", template="stock", reason="removed"}'
        values: 0x14 1 stale
    alert_rule_test:
      - eval_time: 20m
        alertname: HoldfastLockLost
        exp_alerts:
          - exp_labels: {job: orders, template: stock, reason: removed, severity: critical}
            exp_annotations:
              summary: orders lost a hold of stock (removed), so two holders may have overlapped
              runbook: operations.md#lost

  - name: a gap in the scrapes does not bring an old loss back
    interval: 1m
    input_series:
      - series: 'holdfast_lock_lost_total{job="orders", instance="a", template="stock", reason="removed"}'
        values: 1x19 stale _x19 1x20
    alert_rule_test:
      - {eval_time: 41m, alertname: HoldfastLockLost}

  - name: a restart is no loss
    interval: 1m
    input_series:
      - series: 'holdfast_lock_lost_total{job="orders", instance="a", template="stock", reason="removed"}'
        values: 3x19 0x20
    alert_rule_test:
      - {eval_time: 21m, alertname: HoldfastLockLost}

  - name: Redis stays away from one manager, and is away from another for a moment
    interval: 1m
    input_series:
      - series: 'holdfast_lock_unavailable_total{job="orders", instance="a", manager="jobs"}'
        values: 0x4 5+5x10
      - series: 'holdfast_lock_unavailable_total{job="orders", instance="a", manager="default"}'
        values: 0x4 500x10
      - series: 'holdfast_lock_renewal_failures_total{job="orders", instance="a", manager="jobs"}'
        values: 0x4 5+5x10
      - series: 'holdfast_lock_renewal_failures_total{job="orders", instance="a", manager="default"}'
        values: 0x4 500x10
    alert_rule_test:
      - {eval_time: 7m, alertname: HoldfastUnavailable}
      - eval_time: 8m
        alertname: HoldfastUnavailable
        exp_alerts:
          - exp_labels: {job: orders, manager: jobs, severity: critical}
            exp_annotations:
              summary: orders keeps failing to take locks, because Redis refuses or does not answer
              runbook: operations.md#unavailable
      - {eval_time: 7m, alertname: HoldfastRenewalsFailing}
      - eval_time: 8m
        alertname: HoldfastRenewalsFailing
        exp_alerts:
          - exp_labels: {job: orders, manager: jobs, severity: warning}
            exp_annotations:
              summary: orders keeps failing to renew leases, and may lose its holds
              runbook: operations.md#unavailable

  - name: the lead passes to another node, and later to none
    interval: 1m
    input_series:
      - series: 'holdfast_lock_held{job="orders", instance="a", kind="leader", template="outbox"}'
        values: 1x4 0x20
      - series: 'holdfast_lock_held{job="orders", instance="b", kind="leader", template="outbox"}'
        values: 0x5 1x4 0x14
      - series: 'holdfast_lock_held{job="orders", instance="a", kind="lock", template="stock"}'
        values: 0x25
    alert_rule_test:
      - {eval_time: 5m, alertname: HoldfastNoLeader}
      - {eval_time: 10m, alertname: HoldfastNoLeader}
      - eval_time: 13m
        alertname: HoldfastNoLeader
        exp_alerts:
          - exp_labels: {job: orders, template: outbox, severity: critical}
            exp_annotations:
              summary: No node of orders leads outbox
              runbook: operations.md#stuck

  - name: callers always wait, and from the tenth minute none is granted
    interval: 1m
    input_series:
      - series: 'holdfast_lock_waiting{job="orders", instance="a", kind="lock", template="stock"}'
        values: 4x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="b", kind="lock", template="stock", outcome="granted"}'
        values: 0+60x10 600x10
      - series: 'holdfast_lock_waiting{job="orders", instance="a", kind="leader", template="outbox"}'
        values: 1x20
      - series: 'holdfast_lock_waiting{job="orders", instance="a", kind="lock", template="idle"}'
        values: 0x20
    alert_rule_test:
      - {eval_time: 12m, alertname: HoldfastLockStuck}
      - eval_time: 16m
        alertname: HoldfastLockStuck
        exp_alerts:
          - exp_labels: {job: orders, template: stock, severity: critical}
            exp_annotations:
              summary: Callers in orders wait for stock, and none gets it
              runbook: operations.md#stuck

  - name: waits run out on one template, and single tries find another busy
    interval: 1m
    input_series:
      - series: 'holdfast_lock_wait_seconds_sum{job="orders", instance="a", kind="lock", template="stock", outcome="busy"}'
        values: 0+10x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="a", kind="lock", template="stock", outcome="busy"}'
        values: 0+2x20
      - series: 'holdfast_lock_wait_seconds_sum{job="orders", instance="a", kind="lock", template="report", outcome="busy"}'
        values: 0+60x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="a", kind="lock", template="report", outcome="busy"}'
        values: 0+60000x20
    alert_rule_test:
      - {eval_time: 9m, alertname: HoldfastWaitsRunOut}
      - eval_time: 12m
        alertname: HoldfastWaitsRunOut
        exp_alerts:
          - exp_labels: {job: orders, template: stock, severity: warning}
            exp_annotations:
              summary: Callers in orders keep waiting for stock and giving up
              runbook: operations.md#stuck
      - {eval_time: 12m, alertname: HoldfastWaitsSlow}

  - name: grants are slow on one template and quick on another, and a candidate waits long
    interval: 1m
    input_series:
      - series: 'holdfast_lock_wait_seconds_sum{job="orders", instance="a", kind="lock", template="stock", outcome="granted"}'
        values: 0+120x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="a", kind="lock", template="stock", outcome="granted"}'
        values: 0+60x20
      - series: 'holdfast_lock_wait_seconds_sum{job="orders", instance="a", kind="lock", template="account", outcome="granted"}'
        values: 0+6x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="a", kind="lock", template="account", outcome="granted"}'
        values: 0+600x20
      - series: 'holdfast_lock_wait_seconds_sum{job="orders", instance="a", kind="leader", template="outbox", outcome="granted"}'
        values: 0+60x20
      - series: 'holdfast_lock_wait_seconds_count{job="orders", instance="a", kind="leader", template="outbox", outcome="granted"}'
        values: 0+1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: HoldfastWaitsSlow}
      - eval_time: 12m
        alertname: HoldfastWaitsSlow
        exp_alerts:
          - exp_labels: {job: orders, template: stock, severity: warning}
            exp_annotations:
              summary: Callers in orders wait 2s on average for stock
              runbook: operations.md#slow
      - {eval_time: 12m, alertname: HoldfastWaitsRunOut}
