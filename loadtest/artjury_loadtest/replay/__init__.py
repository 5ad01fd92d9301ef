"""Records a stream of uploads, replays one against a fleet, and reports on it."""
