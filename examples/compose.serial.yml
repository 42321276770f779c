# ARM_DEVICE=/dev/serial/by-id/... docker compose -f docker-compose.yml -f examples/compose.serial.yml up
# It reads beltsort.toml beside docker-compose.yml. Give that tokens, and port = "/dev/ttyArm".
services:
  beltsort:
    environment:
      BELTSORT_CONFIG: /etc/beltsort.toml
      # A hardware arm needs tokens instead.
      BELTSORT_ASSUME_LOCAL_PEERS: "false"
      # The port is for this machine alone. To serve others, drop this line and add [tls].
      BELTSORT_PLAIN_HTTP: "true"
    devices:
      - ${ARM_DEVICE:?set ARM_DEVICE}:/dev/ttyArm
    group_add:
      # The number of the device's group on the host: stat -Lc %g "$ARM_DEVICE"
      - ${ARM_GROUP:-20}
    volumes:
      - ./beltsort.toml:/etc/beltsort.toml:ro
