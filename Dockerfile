FROM python:3.12-slim

# LightGBM links to OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 playrec \
    && install --directory --owner playrec --group playrec /data

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src

USER playrec
WORKDIR /data
VOLUME /data
ENV PLAYREC_DB=/data/playrec.duckdb
EXPOSE 8000
ENTRYPOINT ["playrec"]
CMD ["serve", "--host", "0.0.0.0"]
