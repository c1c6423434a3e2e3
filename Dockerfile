FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY benches benches
COPY eval eval
COPY examples examples
COPY skills skills
RUN cargo build --release --locked

FROM debian:bookworm-slim
# git fetches what a shallow checkout lacks. Without certificates no HTTP client can be built.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/target/release/tiercel /usr/local/bin/tiercel
ENV TIERCEL_CONTAINER=1
ENTRYPOINT ["tiercel"]
CMD ["github"]
