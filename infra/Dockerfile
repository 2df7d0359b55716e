# The images that `make images` builds. The context is the repository's root.
ARG BASE=python:3.11-slim-bookworm
ARG CUDA_TOOLKIT=nvidia/cuda:13.0.1-devel-ubuntu22.04
# pip's options for finding torch. None gives the CUDA build, which brings its own libraries.
ARG TORCH_SOURCE=
# Where pytorch3d comes from: cpu or cuda compiles it, given takes infra/wheels/, none leaves it out.
ARG PYTORCH3D=cpu

FROM ${BASE} AS compiler
ARG TORCH_SOURCE
RUN apt-get update && apt-get install --yes --no-install-recommends g++ git
RUN --mount=type=bind,source=requirements.lock,target=/requirements.lock \
    python3 -m venv /opt/build \
    && /opt/build/bin/pip install ${TORCH_SOURCE} --constraint /requirements.lock torch \
    && /opt/build/bin/pip install --constraint /requirements.lock numpy setuptools wheel
WORKDIR /pytorch3d
# torch's headers need C++20.
RUN git clone --depth 1 --branch v0.7.9 https://github.com/facebookresearch/pytorch3d . \
    && git rev-parse HEAD | grep ^33824be3 \
    && sed --in-place 's/c++17/c++20/g' setup.py

FROM compiler AS pytorch3d-cpu
RUN /opt/build/bin/pip wheel --no-deps --no-build-isolation --wheel-dir /wheels .

FROM ${CUDA_TOOLKIT} AS toolkit

FROM compiler AS pytorch3d-cuda
COPY --from=toolkit /usr/local/cuda-13.0 /usr/local/cuda
ENV CUDA_HOME=/usr/local/cuda FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST="7.5;8.0;8.6;8.9;9.0+PTX"
RUN /opt/build/bin/pip wheel --no-deps --no-build-isolation --wheel-dir /wheels .

FROM scratch AS pytorch3d-given
COPY infra/wheels /wheels

FROM scratch AS pytorch3d-none
COPY infra/wheels/README.md /wheels/

FROM pytorch3d-${PYTORCH3D} AS pytorch3d

FROM ${BASE}
ARG TORCH_SOURCE
ARG EXTRAS=platform,mlflow-server
ENV PATH=/opt/masktween/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

# The libraries, by way of an empty package, so that this layer outlives changes to the code.
COPY pyproject.toml requirements.lock README.md LICENSE /build/
RUN python3 -m venv /opt/masktween && mkdir /build/src \
    && pip install ${TORCH_SOURCE} --constraint /build/requirements.lock torch torchvision \
    && pip install --constraint /build/requirements.lock setuptools wheel "/build[${EXTRAS}]"

COPY --from=pytorch3d /wheels /build/wheels
COPY components /build/components
COPY pipelines /build/pipelines
COPY src /build/src
RUN pip install --no-index --no-deps --no-build-isolation --force-reinstall \
        /build $(find /build/wheels -name '*.whl') \
    && rm -r /build \
    && useradd --create-home --uid 10001 masktween
USER 10001
WORKDIR /home/masktween
CMD ["masktween", "serve", "--host=0.0.0.0"]
