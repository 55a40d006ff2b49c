format: 3
pack: traefik
title: Traefik
guide: https://github.com/traefik/traefik/blob/v3.7.0/docs/content/migrate/v2-to-v3-details.md
releases: [
  "2.8", "2.9", "2.10", "2.11", "3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7"]
