# From the repository's root: docker build -f deploy/Dockerfile -t hotledger .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The build has no .git to take a version from.
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$VERSION" -o /out/hotledger ./cmd/hotledger && mkdir /out/data

# The binary is static and carries its time zones, so it needs only certificates.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/hotledger /usr/local/bin/hotledger
# Mount a volume here and pass --data-dir /data to use the embedded stores.
COPY --from=build --chown=65532:65532 /out/data /data
COPY --from=build --chown=65532:65532 /out/data /tmp
USER 65532:65532
ENV HOTLEDGER_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/hotledger"]
CMD ["serve"]
