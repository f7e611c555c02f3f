# The build image needs Go, a C compiler, bash, git and CA certificates. The runtime image needs a C library at least as new.
ARG BUILD_IMAGE=docker.io/library/golang:1.26-bookworm
ARG RUNTIME_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=1 go build -trimpath -ldflags='-s -w' -o /chief . && packaging/notices.sh >/NOTICES.txt

FROM ${RUNTIME_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /chief /usr/local/bin/chief
COPY --from=build /src/LICENSE /NOTICES.txt /usr/share/doc/chief/
RUN useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin chief \
    && install -d -o chief -g chief -m 0700 /data
USER 10001:10001
WORKDIR /data
VOLUME /data
ENV CHIEF_DATA_DIR=/data CHIEF_HTTP_ADDR=0.0.0.0:8400
EXPOSE 8400
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s CMD ["chief", "health"]
ENTRYPOINT ["chief"]
