# For `promtool test rules`. Each case has series that must raise its alert and series that must
# not. They are checked through ALERTS, so that the rules' advice need not be repeated here.
rule_files: [../../deploy/helm/artjury/files/alerts.yml]
evaluation_interval: 1m

tests:
  - name: A stage that vanishes is missed after ten minutes, and one that restarts is not
    interval: 1m
    input_series:
      - { series: 'artjury_slots{job="artjury", stage="intake"}', values: 1x30 }
      - { series: 'artjury_slots{job="artjury", stage="style"}', values: 1x9 stale _x7 1x12 }
      - { series: 'artjury_slots{job="artjury", stage="prompt"}', values: 1x30 }
      - { series: 'artjury_slots{job="artjury", stage="critique"}', values: 1x30 }
      - { series: 'artjury_slots{job="artjury", stage="score"}', values: 1x9 stale }
      - { series: 'artjury_slots{job="other", stage="score"}', values: 1x30 }
      - { series: 'artjury_slots{job="artjury", stage="aggregate"}', values: 1x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 17m, exp_samples: [] }
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryStageMissing"})
        eval_time: 21m
        exp_samples: [{ labels: '{stage="score"}', value: 1 }]

  - name: One paused worker is enough, but a short pause is not, and a backfill is less urgent
    interval: 1m
    input_series:
      - series: 'artjury_paused{job="artjury", stage="critique", lane="live", instance="a"}'
        values: 1x10
      - series: 'artjury_paused{job="artjury", stage="critique", lane="live", instance="b"}'
        values: 0x10
      - { series: 'artjury_paused{job="artjury", stage="aggregate", lane="live"}', values: 0x7 1x2 }
      - { series: 'artjury_paused{job="artjury", stage="score", lane="backfill"}', values: 1x40 }
    promql_expr_test:
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryStagePaused"})
        eval_time: 10m
        exp_samples: [{ labels: '{stage="critique"}', value: 1 }]
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryBackfillPaused"})
        eval_time: 10m
        exp_samples: []
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryBackfillPaused"})
        eval_time: 35m
        exp_samples: [{ labels: '{stage="score"}', value: 1 }]

  - name: A worker that stays silent is down, and one that has just gone silent is not
    interval: 1m
    input_series:
      - { series: 'up{job="artjury", instance="a"}', values: 0x10 }
      - { series: 'up{job="artjury", instance="b"}', values: 1x8 0x1 }
      - { series: 'up{job="other", instance="c"}', values: 0x10 }
    promql_expr_test:
      - expr: sum by (instance) (ALERTS{alertstate="firing", alertname="ArtjuryWorkerDown"})
        eval_time: 10m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: A live wait of minutes is being behind, and any wait of weeks puts a backlog at risk
    interval: 1m
    input_series:
      - series: 'artjury_oldest_message_seconds{job="artjury", stage="style", lane="live"}'
        values: 300x20
      - series: 'artjury_oldest_message_seconds{job="artjury", stage="score", lane="live"}'
        values: 700x20
      - series: 'artjury_oldest_message_seconds{job="artjury", stage="critique", lane="backfill"}'
        values: 1800000+60x20
    promql_expr_test:
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryStageBehind"})
        eval_time: 15m
        exp_samples: [{ labels: '{stage="score"}', value: 1 }]
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryBacklogAtRisk"})
        eval_time: 15m
        exp_samples: [{ labels: '{stage="critique"}', value: 1 }]

  - name: Rebalancing every minute is too much, and scaling every few minutes is not
    interval: 5m
    input_series:
      - { series: 'artjury_rebalances_total{job="artjury", stage="score"}', values: 0+5x6 }
      - series: 'artjury_rebalances_total{job="artjury", stage="intake", instance="a"}'
        values: 0+2x6
      - series: 'artjury_rebalances_total{job="artjury", stage="intake", instance="b"}'
        values: 0+2x6
    promql_expr_test:
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryRebalancing"})
        eval_time: 30m
        exp_samples: [{ labels: '{stage="score"}', value: 1 }]

  - name: Dead letters count by their share, and a single one on a quiet day does not
    interval: 1m
    input_series:
      - { series: 'artjury_dead_letters_total{job="artjury", stage="intake"}', values: 0+5x20 }
      - { series: 'artjury_messages_total{job="artjury", stage="intake"}', values: 0+100x20 }
      - { series: 'artjury_dead_letters_total{job="artjury", stage="style"}', values: 0+1x20 }
      - { series: 'artjury_messages_total{job="artjury", stage="style"}', values: 0+100x20 }
      - { series: 'artjury_dead_letters_total{job="artjury", stage="score"}', values: 0x10 1x9 }
      - { series: 'artjury_messages_total{job="artjury", stage="score"}', values: 0x10 2x9 }
    promql_expr_test:
      - expr: sum by (stage) (ALERTS{alertstate="firing", alertname="ArtjuryDeadLetters"})
        eval_time: 20m
        exp_samples: [{ labels: '{stage="intake"}', value: 1 }]

  - name: A provider that throttles a fifth of calls is named, and one that throttles 2% is not
    interval: 1m
    input_series:
      - series: 'artjury_lvlm_calls_total{job="artjury", provider="qwen", outcome="throttled"}'
        values: 0+20x30
      - series: 'artjury_lvlm_calls_total{job="artjury", provider="qwen", outcome="answered"}'
        values: 0+80x30
      - series: 'artjury_lvlm_calls_total{job="artjury", provider="openai", outcome="throttled"}'
        values: 0+2x30
      - series: 'artjury_lvlm_calls_total{job="artjury", provider="openai", outcome="answered"}'
        values: 0+98x30
    promql_expr_test:
      - expr: sum by (provider) (ALERTS{alertstate="firing", alertname="ArtjuryLvlmThrottled"})
        eval_time: 30m
        exp_samples: [{ labels: '{provider="qwen"}', value: 1 }]

  - name: Invalid answers count when no answer is valid too, but not when they are few
    interval: 1m
    input_series:
      - series: 'artjury_lvlm_first_replies_total{job="artjury", provider="qwen", valid="false"}'
        values: 0+10x40
      - series: 'artjury_lvlm_first_replies_total{job="artjury", provider="openai", valid="false"}'
        values: 0+1x40
      - series: 'artjury_lvlm_first_replies_total{job="artjury", provider="openai", valid="true"}'
        values: 0+9x40
      - series: 'artjury_lvlm_first_replies_total{job="artjury", provider="gemini", valid="false"}'
        values: 0x19 2x20
    promql_expr_test:
      - expr: sum by (provider) (ALERTS{alertstate="firing", alertname="ArtjuryLvlmAnswersInvalid"})
        eval_time: 40m
        exp_samples: [{ labels: '{provider="qwen"}', value: 1 }]

  - name: Uncertain styles are reported once they are the most, and not while they are a third
    interval: 1m
    input_series:
      - series: 'artjury_styles_total{job="artjury", uncertain="true"}'
        values: 0+5x60 340+40x59
      - { series: 'artjury_styles_total{job="artjury", uncertain="false"}', values: 0+10x120 }
    promql_expr_test:
      - expr: ALERTS{alertname="ArtjuryStylesUncertain"}
        eval_time: 60m
        exp_samples: []
      - expr: sum(ALERTS{alertstate="firing", alertname="ArtjuryStylesUncertain"})
        eval_time: 120m
        exp_samples: [{ labels: "{}", value: 1 }]
