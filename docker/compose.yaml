# The demo and the tests, with the simulated iCub. See docs/install.md.
name: lallo

x-container: &container
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      BASE: # taken from the environment, if it is set there
  # YARP listens on every interface and has no authentication. An unprivileged container cannot
  # make a network namespace, so lallo starts YARP in it only if loopback is all that there is.
  network_mode: none
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

services:
  demo:
    <<: *container
    volumes:
      - results:/results

  tests:
    <<: *container
    profiles: [tests]
    working_dir: /opt/lallo
    command: [make, test]
    environment:
      LALLO_REQUIRE_YARP: "1"

volumes:
  results:
