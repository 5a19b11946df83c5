FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/var/cache/werdict \
    WERDICT_DATA_DIR=/data

# For example: --build-arg EXTRAS=[japanese,meteor]
ARG EXTRAS=""
# pycld2 has no wheel for Linux on Arm.
RUN --mount=type=bind,target=/source \
    if [ "$(uname -m)" != x86_64 ]; then apt-get update && apt-get install --yes --no-install-recommends g++; fi \
    && pip install --no-cache-dir --constraint /source/constraints.txt "/source${EXTRAS}"

RUN useradd --uid 10001 --create-home werdict \
    && install --directory --owner werdict --mode 700 /data /var/cache/werdict
USER 10001
WORKDIR /home/werdict

# Compile the kernels now, so that a new container starts warm.
RUN python -c "from werdict.scoring.pipeline import compile_kernels; compile_kernels()"

EXPOSE 8000
CMD ["werdict", "serve", "--host", "0.0.0.0", "--port", "8000"]
