format: 3
pack: cilium
title: Cilium
guide: https://docs.cilium.io/en/stable/operations/upgrade/
releases: ["1.15", "1.16", "1.17", "1.18", "1.19", "1.20"]
