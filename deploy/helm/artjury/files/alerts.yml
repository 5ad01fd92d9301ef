# Every selector names job="artjury". The chart replaces that with the job of its own release.
groups:
  - name: artjury
    rules:
      - alert: ArtjuryStageMissing
        expr: |
          absent(artjury_slots{job="artjury", stage="intake"})
          or absent(artjury_slots{job="artjury", stage="style"})
          or absent(artjury_slots{job="artjury", stage="prompt"})
          or absent(artjury_slots{job="artjury", stage="critique"})
          or absent(artjury_slots{job="artjury", stage="score"})
          or absent(artjury_slots{job="artjury", stage="aggregate"})
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: No worker runs the stage {{ $labels.stage }}.
          description: >-
            Its work waits in Kafka, and its lag is not reported. Read the worker's log: a bad
            setting ends it with a message, and "waiting to start" names a service that is away.
            A first start may still be downloading a model.

      - alert: ArtjuryStagePaused
        expr: max by (job, stage) (artjury_paused{job="artjury", lane="live"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The stage {{ $labels.stage }} is waiting for a service.
          description: >-
            The log line "paused, keeping the backlog" gives the cause: a server that is down, a
            refused key, no credit, or the spending cap. Nothing is lost, and the stage resumes by
            itself. Restart it only to change a setting.

      - alert: ArtjuryBackfillPaused
        expr: max by (job, stage) (artjury_paused{job="artjury", lane="backfill"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The backfill is held at the stage {{ $labels.stage }}.
          description: >-
            The log line "paused, keeping the backlog" gives the cause, which is often the
            backfill's own spending cap. This alone does not hold up live uploads.

      - alert: ArtjuryWorkerDown
        expr: up{job="artjury"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The worker at {{ $labels.instance }} does not answer.
          description: >-
            The other workers of its stage take over its partitions. Look for a restart loop or a
            kill for lack of memory. If it is working, Prometheus cannot reach its metrics port.

      - alert: ArtjuryStageBehind
        expr: max by (job, stage) (artjury_oldest_message_seconds{job="artjury", lane="live"}) > 600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Live work waits {{ $value | humanizeDuration }} for the stage {{ $labels.stage }}.
          description: >-
            Send large imports as a backfill. Otherwise add workers, up to the number of partitions.
            If the stage is critique and calls are throttled, raise the quota instead. At intake,
            the log names any picture host that is slow or asks for patience.

      - alert: ArtjuryBacklogAtRisk
        expr: max by (job, stage, lane) (artjury_oldest_message_seconds{job="artjury"}) > 20 * 86400
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Kafka will soon delete work that the stage {{ $labels.stage }} has not done.
          description: >-
            Its oldest message has waited 20 days, and topics keep 30 by default. Raise
            retention.ms on the stage's topic of the {{ $labels.lane }} lane now,
            then clear the backlog.

      - alert: ArtjuryRebalancing
        expr: max by (job, stage) (increase(artjury_rebalances_total{job="artjury"}[15m])) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The workers of the stage {{ $labels.stage }} keep rebalancing.
          description: >-
            The stage stands still each time. Look for a worker that keeps restarting, or one so
            short of CPU that it misses heartbeats. If the cause is autoscaling, raise the stage's
            lag threshold.

      - alert: ArtjuryDeadLetters
        expr: |
          sum by (job, stage) (increase(artjury_dead_letters_total{job="artjury"}[15m])) >= 5
          and
          sum by (job, stage) (rate(artjury_dead_letters_total{job="artjury"}[15m]))
            / sum by (job, stage) (rate(artjury_messages_total{job="artjury"}[15m])) > 0.02
        labels: { severity: warning }
        annotations:
          summary: The stage {{ $labels.stage }} gives up on more than 2% of its messages.
          description: >-
            `artjury dead-letters list` shows each cause. At intake it is usually a sender's files
            or addresses. Remove the cause, then run `artjury dead-letters replay`.

      - alert: ArtjuryLvlmThrottled
        expr: |
          sum by (job, provider) (
            rate(artjury_lvlm_calls_total{job="artjury", outcome="throttled"}[10m])
          ) / sum by (job, provider) (rate(artjury_lvlm_calls_total{job="artjury"}[10m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.provider }} throttles {{ $value | humanizePercentage }} of calls."
          description: >-
            Nothing is lost, but more workers will not help. Raise the quota, or set
            ARTJURY_LVLM__REQUESTS_PER_MINUTE to the quota divided by the number of workers.

      - alert: ArtjuryLvlmAnswersInvalid
        expr: |
          sum by (job, provider) (
            rate(artjury_lvlm_first_replies_total{job="artjury", valid="false"}[30m])
          ) / sum by (job, provider) (rate(artjury_lvlm_first_replies_total{job="artjury"}[30m]))
            > 0.2
          and
          sum by (job, provider) (increase(artjury_lvlm_first_replies_total{job="artjury"}[30m]))
            >= 20
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than 20% of first answers from {{ $labels.provider }} are invalid.
          description: >-
            Each is asked for again, and paid for again. See whether the model in recent
            evaluations has changed, that ARTJURY_LVLM__STRUCTURED is on, and that
            ARTJURY_LVLM__MAX_TOKENS leaves room for the model's thinking.

      - alert: ArtjuryStylesUncertain
        expr: |
          sum by (job) (rate(artjury_styles_total{job="artjury", uncertain="true"}[1h]))
            / sum by (job) (rate(artjury_styles_total{job="artjury"}[1h])) > 0.6
          and
          sum by (job) (increase(artjury_styles_total{job="artjury"}[1h])) >= 100
        for: 30m
        labels: { severity: info }
        annotations:
          summary: The style of {{ $value | humanizePercentage }} of recent works is uncertain.
          description: >-
            They get the neutral weights. Look at recent uploads: they may be photographs, or lie
            outside the 16 styles. Send the style with each upload, or run `artjury train style`
            on this collection.
