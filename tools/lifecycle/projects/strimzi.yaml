repository: https://github.com/strimzi/strimzi-kafka-operator
first: "0.45"
paths: [install/cluster-operator]
