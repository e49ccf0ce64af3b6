services:
  playrec:
    build: .
    command: ["serve", "--host", "0.0.0.0"]
    env_file: .env
    environment:
      PLAYREC_DB: /data/playrec.duckdb
      PLAYREC_HTTP_TOKEN: ${PLAYREC_HTTP_TOKEN:?set it in .env to a secret of at least 16 characters}
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - catalog:/data
    restart: unless-stopped
    stop_grace_period: 35s

volumes:
  catalog:
