# One image for every stage and the web app, with or without a GPU: PyTorch brings its own CUDA.
#
#     docker build --file deploy/Dockerfile --tag artjury:0.1.0 .

FROM python:3.11.14-slim-bookworm

# On a GPU, Triton compiles the workers' kernels with gcc. Health checks use curl.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*

# The dependencies are gigabytes, so a change to the code leaves their layer alone.
WORKDIR /build
COPY pyproject.toml constraints.txt ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode \
        --constraint constraints.txt --requirement pyproject.toml
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --no-deps .

# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --user-group --home-dir /cache --no-create-home artjury \
    && install --directory --owner artjury --group artjury /cache /data /uploads
USER 10001:10001
WORKDIR /data

ENV ARTJURY_DATA_DIR=/data \
    ARTJURY_WORKER__HOST=0.0.0.0 \
    ARTJURY_WORKER__PORT=9464 \
    ARTJURY_WEB__HOST=0.0.0.0 \
    HF_HOME=/cache/huggingface \
    HF_HUB_DISABLE_TELEMETRY=1 \
    TRITON_CACHE_DIR=/cache/triton \
    XDG_CACHE_HOME=/cache

EXPOSE 8000 9464
ENTRYPOINT ["artjury"]
CMD ["--help"]
