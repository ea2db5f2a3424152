# The tests do not build this image, and nobody here has. From the repository's root:
#   docker build -f deploy/Dockerfile -t netsextant .
# docs/guides/team.md says how to run it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# ssh reads the ssh configuration, tmux holds terminals, and tini reaps the workers of changes.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libssl3 openssh-client tini tmux \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 800 --user-group --create-home --home-dir /var/lib/netsextant netsextant
COPY --from=build /source/target/release/netsextant /usr/local/bin/
USER netsextant
ENV NETSEXTANT_CONFIG=/etc/netsextant/netsextant.yaml
VOLUME /var/lib/netsextant
EXPOSE 8443
ENTRYPOINT ["tini", "--", "netsextant"]
CMD ["serve", "--http", "0.0.0.0:8443"]
