corpusAnswers: [gateway-api/channel=experimental]
---
folder: v1.5.1-standard
answers: [gateway-api/channel=standard]
