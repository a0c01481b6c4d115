# An audit to run every night. docs/nightly.md has the cron, systemd and GitHub Actions set-ups.
#
#   reportgen run sample_configs/nightly.yaml    writes the report, and the email as a preview (report.eml)
#
# Run it again, and page one says what has changed. Put in your own addresses and server before you add --send.

title: Nightly audit

data:
  builtin: breast_cancer
  target: target
  # For your own dated exports, replace `builtin` with a pattern. The newest file is read.
  # path: exports/customers-*.csv
  # id: customer_id

output:
  directory: ../reports/nightly   # from this file's folder; the history is kept here, in runs/
  keep_runs: 400                  # leave this out to keep every run

fail_on: critical                 # exit with 1, so that the scheduler shows the night as failed

email:
  to: [risk@example.org, data-team@example.org]
  from: Audits <audits@example.org>
  when: on_change                 # or: always, on_findings
  operator: ops@example.org       # told when the audit itself fails
  smtp:
    host: mail.example.org
    port: 587
    security: starttls            # or: tls; none for a relay without a login
    # For a server that wants a login:
    # username: audits
    # password_env: SMTP_PASSWORD   # the variable's name; the password is never written here
