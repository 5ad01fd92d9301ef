# Lets the stages that run a model share one GPU. It needs the NVIDIA Container Toolkit.
#
#     docker compose --file docker-compose.yml --file deploy/compose.gpu.yml up --build --detach

x-gpu: &gpu
  environment:
    # With `auto`, a GPU that is not passed through would show only as slowness.
    ARTJURY_MODELS__DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - driver: nvidia
            count: 1
            capabilities: [gpu]

services:
  style: *gpu
  critique: *gpu
  score: *gpu
