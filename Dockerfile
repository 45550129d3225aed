# The web app with the shipped models. It listens on $PORT, as Cloud Run asks, or else on 7860, as Hugging Face Spaces do.

FROM node:22-bookworm-slim AS front-end
WORKDIR /web
COPY web/ ./
RUN npm ci --ignore-scripts && npm run build

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 1000 player
COPY pyproject.toml hatch_build.py README.md constraints.txt /build/
COPY src/ /build/src/
COPY --from=front-end /web/dist/ /build/src/plyground/server/front_end/
# Serving needs none of the training libraries, which would add gigabytes.
RUN pip install --no-cache-dir --no-deps /build \
    && pip install --no-cache-dir --constraint /build/constraints.txt \
    charset-normalizer chess flask joblib numba onnxruntime platformdirs psutil pyarrow pydantic rich ruamel.yaml \
    safetensors scipy sgfmill tabulate typer waitress \
    && rm -r /build \
    && install --directory --mode 777 /var/cache/plyground \
    && chmod 755 /home/player
USER player
WORKDIR /home/player
# Compiled once, here, for any CPU: otherwise each new container would compile for a minute or two.
ENV NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES="" PORT=7860
# A host may run the image under any user id, and Numba reads a cache only if it can also write to it.
ENV NUMBA_CACHE_DIR=/var/cache/plyground
RUN umask 000 && plyground serve --compile-only
EXPOSE 7860
CMD ["plyground", "serve", "--host", "0.0.0.0"]
