# docker build -f deploy/Dockerfile -t claims-register .
# docker run -p 127.0.0.1:8080:8080 -v claims:/data --stop-timeout 30 claims-register

FROM rust:1-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock askama.toml ./
COPY domain domain
COPY migrations migrations
COPY src src
COPY web web
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 /data
COPY --from=build /built/bin/claims-register /usr/local/bin/
USER 10001
WORKDIR /data
VOLUME /data
ENV CLAIMS_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["claims-register"]
CMD ["serve"]
