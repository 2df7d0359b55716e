# The image that the pipeline's components name. From the repository's root:
#   docker build -f infra/Dockerfile -t masktween:0.1.0 .
# torch's wheels bring their own CUDA libraries, so it serves CPU and GPU nodes alike.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

RUN python3 -m venv /opt/masktween
ENV PATH=/opt/masktween/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

COPY requirements.lock /build/
RUN pip install --no-deps --requirement /build/requirements.lock

COPY pyproject.toml README.md LICENSE /build/
COPY components /build/components
COPY pipelines /build/pipelines
COPY src /build/src
RUN pip install --no-deps --no-build-isolation /build && rm -r /build

RUN useradd --create-home --uid 10001 masktween
USER 10001
WORKDIR /home/masktween
