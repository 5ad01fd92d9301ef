apiVersion: v2
name: artjury
description: The artjury stages and web app, on a Kafka and a MongoDB that you already run.
type: application
version: 0.1.0
appVersion: "0.1.0"
