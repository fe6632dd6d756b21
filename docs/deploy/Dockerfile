# Build this in an unpacked Linux archive: docker build -t azubi .
FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 azubi && install -d -o azubi -m 700 /data
COPY azubi /usr/local/bin/azubi
USER azubi
ENV AZUBI_DATA=/data XDG_CONFIG_HOME=/etc
VOLUME /data
ENTRYPOINT ["azubi"]
CMD ["serve"]
