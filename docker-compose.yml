# One simulated arm, for this machine alone. docs/operations.md has the overrides for PostgreSQL
# and for a serial arm.
services:
  beltsort:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # In a container no peer is loopback. The address on the port above stands in for that check.
      BELTSORT_ASSUME_LOCAL_PEERS: "true"
    volumes:
      - data:/data
      - state:/state
    init: true
    restart: unless-stopped
    # Time for the move in flight to finish. Allow more than move_timeout_seconds.
    stop_grace_period: 240s

volumes:
  data:
  state:
