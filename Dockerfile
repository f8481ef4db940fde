FROM python:3.11-slim-bookworm

# Tesseract's names for the languages that scans are in, or "all". Debian writes chi_sim as chi-sim.
ARG OCR_LANGUAGES="eng deu fra spa"
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# Debian drops old versions from its mirrors, so pinning them would break the build.
# hadolint ignore=DL3008
RUN read -ra languages <<< "${OCR_LANGUAGES//_/-}" \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl poppler-utils rclone tesseract-ocr tini "${languages[@]/#/tesseract-ocr-}" \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home footnote \
    && install --directory --owner footnote --group footnote --mode 700 /data /models

# The dependencies come first, so that a change to the code does not install them again.
WORKDIR /app
COPY requirements/run.lock requirements/
COPY scripts/setup scripts/
RUN PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1 scripts/setup dependencies \
    && .venv/bin/python -c "import torch; assert not torch.version.cuda, 'This is not the CPU build of torch.'"
COPY . .
# The files are made readable whatever the clone's umask.
RUN .venv/bin/pip install --no-cache-dir --constraint requirements/test.lock --editable ".[slack]" \
    && .venv/bin/python -m compileall -q -x '^\./\.' . \
    && find . -path ./.venv -prune -o -exec chmod a+rX {} +

ENV PATH=/app/.venv/bin:$PATH \
    RAG_DATA_DIR=/data \
    RAG_MODEL_DIR=/models/compiled \
    HF_HOME=/models/downloads
USER 10001
VOLUME ["/data", "/models"]
EXPOSE 8000
ENTRYPOINT ["tini", "--", "footnote"]
CMD ["serve", "--host", "0.0.0.0"]
