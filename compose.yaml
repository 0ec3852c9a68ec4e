# A ring with mutual TLS. `docker compose up -d --scale node=N` grows and shrinks it.
# To serve memcached clients too, without TLS or authentication, set
#   CHORD_NODE_OPTS='--memcached 0.0.0.0 --insecure' CHORD_MEMCACHED_PORT=11211
services:
  # Founds the ring, and is the host's way in. It never leaves: after `down` it holds every key.
  seed:
    build: .
    command: chord-seed ${CHORD_NODE_OPTS:-}
    environment:
      CHORD_TLS: /certs/chord-tls
      JAVA_OPTS: ${CHORD_JAVA_OPTS:-}
    volumes:
      - data:/data
      - certs:/certs
    ports:
      - 127.0.0.1:${CHORD_PORT:-4170}:4170
      - 127.0.0.1:${CHORD_HTTP_PORT:-8170}:8170
      - 127.0.0.1:${CHORD_MEMCACHED_PORT:-}:11211
    restart: on-failure
    stop_grace_period: 1m

  node:
    build: .
    command: chord node --join seed --leave-on-stop ${CHORD_NODE_OPTS:-}
    environment:
      CHORD_TLS: /certs/chord-tls
      JAVA_OPTS: ${CHORD_JAVA_OPTS:-}
    volumes:
      - certs:/certs:ro
    # This is also what makes the seed stop last.
    depends_on:
      seed:
        condition: service_healthy
    deploy:
      replicas: 4
    restart: on-failure
    # Only an upper bound: a node exits once it has handed over, or after 15 s without progress.
    stop_grace_period: 1h

volumes:
  data:
  certs:
