FROM python:3.14-slim AS build
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir --requirement scripts/uv-requirements.txt \
    && UV_PROJECT_ENVIRONMENT=/opt/tcid uv sync --frozen --no-cache --no-editable --no-python-downloads --compile-bytecode --extra bot

FROM python:3.14-slim
# tini, because process 1 ignores a SIGTERM that comes before its handler is set.
# Debian keeps only the latest version of a package, so a pin would break at each security update.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 tcid \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin tcid \
    && install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /opt/tcid /opt/tcid
ENV PATH=/opt/tcid/bin:$PATH \
    TCID_DATA_DIR=/data
USER 10001:10001
VOLUME /data
EXPOSE 8000
# http.client, because urllib would send this to an HTTP_PROXY.
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "from http.client import HTTPConnection; c = HTTPConnection('127.0.0.1', 8000, timeout=8); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--"]
CMD ["tcid-bot", "serve", "--host", "0.0.0.0"]
