# Copy secrets.env.example to secrets.env and fill it in, then: docker compose up --detach
name: fairhearing

services:
  fairhearing:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --settings, /etc/fairhearing/fairhearing.toml]
    env_file: secrets.env
    ports:
      # Only this machine's HTTPS proxy should reach it.
      - 127.0.0.1:8000:8000
    volumes:
      - ./settings:/etc/fairhearing:ro
      - state:/var/lib/fairhearing
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  state:
