# lallo with real YARP and the simulated iCub. Build it from the top of the repository:
#     docker build --file docker/Dockerfile --tag lallo .
# BASE is Debian 12 or later, or an image made from it.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM ${BASE}

# The first line of packages is for `make env`. The second is for the tests of the C++ peer, the
# console and the laptop body.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates make python3 python3-pip \
        g++ chromium pulseaudio pulseaudio-utils libportaudio2 libasound2-plugins \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 lallo \
    && install --directory --owner lallo --group lallo /opt/lallo /opt/lallo/tools /results

USER lallo
WORKDIR /opt/lallo
ENV HOME=/home/lallo LANG=C.UTF-8

# YARP and PyTorch come before the source, so that an edit does not download them again.
COPY --chown=lallo:lallo Makefile environment.yml ./
COPY --chown=lallo:lallo tools/create_environment.py tools/
RUN make .conda/.yarp-installed && rm -rf "$HOME/.cache"

COPY --chown=lallo:lallo . .
RUN make env && rm -rf "$HOME/.cache"

ENV PATH=/opt/lallo/.conda/bin:$PATH
WORKDIR /results
CMD ["lallo", "demo"]
