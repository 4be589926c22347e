# Example alerts for what `enx status --prometheus` prints. Add this file to Prometheus's rule_files.
groups:
  - name: enx
    rules:
      - alert: EnxKilledAProcess
        expr: enx_recent_kill == 1
        labels:
          severity: critical
        annotations:
          summary: enx has killed a process of {{ $labels.unit }}; run enx log

      - alert: EnxWouldHaveKilled
        expr: increase(enx_audit_reports_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.unit }} has had a violation in audit mode; run enx log"

      - alert: EnxServiceUnprotected
        expr: enx_state{state="unprotected"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.unit }} runs without enx; run enx status"

      - alert: EnxProtectionReduced
        expr: enx_reduced - enx_accepted == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.unit }} is reduced by {{ $labels.reason }}; run enx status"

      - alert: EnxLeftInAudit
        expr: enx_mode{mode="audit"} == 1
        for: 14d
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.unit }} has only audited for two weeks; run enx report"

      - alert: EnxMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~".*enx.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: enx status has not run for ten minutes, so the other alerts are blind
