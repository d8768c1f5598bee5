---
galaxy_info:
  author: converge.cloud contributors
  description: An SQS queue with its dead-letter queue
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
allow_duplicates: true
