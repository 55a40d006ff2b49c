repository: https://github.com/longhorn/longhorn
first: "1.2"
paths: [deploy/longhorn.yaml]
