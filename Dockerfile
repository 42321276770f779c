FROM python:3.13-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY pyproject.toml setup.py MANIFEST.in README.md constraints.txt ./
COPY app app
RUN python -m venv /opt/beltsort \
 && BELTSORT_BUILD=compiled /opt/beltsort/bin/pip install --no-cache-dir \
      --constraint constraints.txt '.[postgres,notify]'

FROM python:3.13-slim
RUN useradd --system --uid 999 --user-group --home-dir /data beltsort \
 && install -d -o beltsort -g beltsort /data
COPY --from=build /opt/beltsort /opt/beltsort
# Binding to every address opens nothing: with no tokens, only local peers are served.
ENV PATH=/opt/beltsort/bin:$PATH \
    BELTSORT_HOST=0.0.0.0 \
    BELTSORT_DATABASE=sqlite:////data/beltsort.db
USER beltsort
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=15s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["beltsort", "serve"]
