"""Fitting and measuring the heads that `aeki.anchor` and `aansps.scorer` serve."""
