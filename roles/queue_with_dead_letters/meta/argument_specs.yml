---
argument_specs:
  main:
    short_description: An SQS queue with its dead-letter queue
    version_added: 1.0.0
    description:
      - Manages a queue, its dead-letter queue, the redrive and redrive-allow policies, and who may send to the queue.
      - Runs on the controller, and registers C(queue_with_dead_letters_result).
    author: converge.cloud contributors (!UNKNOWN)
    options:
      queue_with_dead_letters_name:
        description: The queue's name. With C(.fifo) at its end, both queues are FIFO queues.
        type: str
        required: true
      queue_with_dead_letters_state:
        description: V(absent) deletes both queues, and their messages.
        type: str
        choices: [present, absent]
        default: present
      queue_with_dead_letters_fifo:
        description: Whether to add C(.fifo) to names that lack it.
        type: bool
        default: false
      queue_with_dead_letters_dead_letter_name:
        description: The dead-letter queue's name. By default the queue's, with C(-dlq) before any C(.fifo).
        type: str
      queue_with_dead_letters_max_receive_count:
        description: How often a message is received before it moves to the dead-letter queue.
        type: int
        default: 5
      queue_with_dead_letters_senders:
        description:
          - The service principals that may send to the queue, such as V(events.amazonaws.com).
          - One that is taken off the list loses its access. Other statements of the queue's policy are kept.
        type: list
        elements: str
        default: []
      queue_with_dead_letters_sender_arns:
        description: The ARNs, or patterns with C(*), of the rules or topics for which the senders may send.
        type: list
        elements: str
        default: []
      queue_with_dead_letters_visibility_timeout:
        description: Seconds for which a received message is hidden from other consumers.
        type: int
      queue_with_dead_letters_message_retention_period:
        description: Seconds for which the queue keeps a message.
        type: int
      queue_with_dead_letters_dead_letter_retention_period:
        description: Seconds for which the dead-letter queue keeps a message.
        type: int
        default: 1209600
      queue_with_dead_letters_content_based_deduplication:
        description: Whether a FIFO queue recognises duplicates by their bodies.
        type: bool
      queue_with_dead_letters_kms_master_key_id:
        description: The KMS key of both queues.
        type: str
      queue_with_dead_letters_tags:
        description: The tags of both queues.
        type: dict
      queue_with_dead_letters_purge_tags:
        description: Whether to remove the tags that are not listed.
        type: bool
      queue_with_dead_letters_region:
        description: The region. It defaults to that of the connection.
        type: str
      queue_with_dead_letters_aws:
        description: The connection options of M(converge.cloud.sqs_queue).
        type: dict
