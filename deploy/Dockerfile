# From the repository's root: docker build --file deploy/Dockerfile --tag fairhearing .
FROM python:3.13-slim

# The models to hold, as `fairhearing fetch` names them. The container downloads nothing.
ARG MODELS="toxicity toxicity:multilingual acts:small"

ENV HF_HOME=/opt/fairhearing/models \
    PATH=/opt/fairhearing/venv/bin:$PATH \
    PYTHONUNBUFFERED=1

RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/fairhearing fairhearing

COPY pyproject.toml README.md LICENSE NOTICE /opt/fairhearing/source/
COPY src /opt/fairhearing/source/src
RUN python -m venv /opt/fairhearing/venv \
    && pip install --no-cache-dir /opt/fairhearing/source

# hadolint ignore=SC2086
RUN fairhearing fetch $MODELS && chmod -R a+rX "$HF_HOME"
# ONNX Runtime would otherwise report its use to Microsoft.
ENV HF_HUB_OFFLINE=1 ORT_DISABLE_TELEMETRY=1

USER 10001:10001
WORKDIR /var/lib/fairhearing
VOLUME /var/lib/fairhearing
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["fairhearing"]
CMD ["serve", "--host", "0.0.0.0"]
