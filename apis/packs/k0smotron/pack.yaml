format: 3
pack: k0smotron
title: k0smotron
guide: https://github.com/k0sproject/k0smotron/releases
releases: [
  "1.0", "1.0.4", "1.1", "1.2", "1.3", "1.4", "1.4.1", "1.5", "1.6", "1.6.1", "1.7", "1.8", "1.9", "1.10",
  "1.10.3", "2.0", "2.1"]
