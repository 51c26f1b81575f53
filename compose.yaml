# A local chain, a world, the genesis and the doctor: `docker compose run --rm doctor`. This file has not been run.
x-step: &step
  build: .
  init: true
  # Sharing the chain's network makes it their localhost, and no port is published.
  network_mode: service:chain
  volumes: [work:/work]

services:
  chain:
    build: .
    init: true
    command: node --hostname 127.0.0.1
    healthcheck:
      test: [CMD, node, -e, "net.connect(8545, '127.0.0.1', () => process.exit())"]
      interval: 2s
      retries: 30

  world:
    <<: *step
    command: ignition deploy foga/world --network localhost
    depends_on: { chain: { condition: service_healthy } }

  genesis:
    <<: *step
    command: genesis --until T9 --network localhost
    depends_on: { world: { condition: service_completed_successfully } }

  doctor:
    <<: *step
    command: doctor --network localhost --genesis .foga/localhost/genesis.json
    depends_on: { genesis: { condition: service_completed_successfully } }

volumes:
  work:
