repository: https://github.com/k0sproject/k0smotron
first: "1.0"
paths: [config/clusterapi, config/standalone, config/crd]
