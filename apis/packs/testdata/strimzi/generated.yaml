corpusAnswers: [strimzi/node-pools=exist, strimzi/builder=kaniko]
