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
 && install -d -m 700 -o beltsort -g beltsort /data /state \
 && ln -s /data /var/lib/beltsort
COPY --from=build /opt/beltsort /opt/beltsort
# Binding to every address opens nothing: with no tokens, only local peers are served.
# The XDG folders put the store in /data and the arms' records in /state, unless a file says otherwise.
ENV PATH=/opt/beltsort/bin:$PATH \
    BELTSORT_HOST=0.0.0.0 \
    XDG_DATA_HOME=/var/lib \
    XDG_STATE_HOME=/state
USER beltsort
WORKDIR /data
VOLUME /data /state
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=15s \
  CMD ask() { python -c "import httpx; httpx.get('$1://127.0.0.1:8000/ready', verify=False, trust_env=False).raise_for_status()"; }; ask http || ask https
CMD ["beltsort", "serve"]
