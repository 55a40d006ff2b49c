format: 3
pack: longhorn
title: Longhorn
guide: https://github.com/longhorn/longhorn/releases
releases: [
  "1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "1.8", "1.9", "1.10", "1.11", "1.12", "1.12.1"]
