"""Real Kafka, MongoDB and S3 servers on loopback, for development, tests and benchmarks."""
