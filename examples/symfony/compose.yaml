services:
  php:
    build: .
    init: true
    command: php -S 0.0.0.0:8000 -t public
    working_dir: /app
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - .:/app
