repository: https://github.com/mariadb-operator/mariadb-operator
first: "0.0.25"
paths: [config/crd/bases]
