---
breaking_changes:
  - >-
    route53_zone, route53_record, route53_records, sqs_queue and their _info modules - an empty or null value is refused
    in the options that select a resource or filter a listing, such as ``zone``, ``hosted_zone_id``, ``vpc_id``, ``vpcs``,
    ``private_zone``, ``identifier``, ``queue_type`` and ``name_prefix``. A null ``vpc_id`` used to select the public zone.
    Use ``default(omit, true)`` for a variable that may be empty.
  - >-
    route53_zone - an empty or null ``delegation_set_id`` is refused for a new zone and for one that has a delegation set.
    Leave it out with ``omit``.
  - >-
    route53_zone - ``omitted=reset`` no longer turns DNSSEC off. Write ``dnssec: false``.
  - >-
    route53_record - a null ``value`` is refused, since with ``state=absent`` it skipped the comparison of values. Leave it
    out with ``omit``.
  - >-
    route53_records - a purge needs ``force: true`` if ``records`` lists no set to keep, in a zone of any size and also with
    ``state=absent``. An empty or null ``ignore_records`` is refused; leave it out with ``omit``.
  - >-
    route53_record, route53_records - a new value whose host has one label, such as ``www`` or ``10 mail``, is refused.
    Give the full name, or end a top-level name with a dot.
  - >-
    route53_record, route53_records - deleting, purging or replacing the target of an alias in the same zone is refused.
    Delete or change the alias first, or in the same task. To find such aliases, a deletion lists the whole zone.
  - >-
    sqs_queue - an empty or null ``policy``, ``redrive_allow_policy`` or ``kms_master_key_id`` is refused for a new queue, and
    where it would remove a ``Deny``, a limit on dead-letter sources or a key. The same goes for ``omitted=reset``. Leave the
    option out with ``omit``, or set ``allow_widening: true``.
  - >-
    sqs_queue - empty text or an empty list no longer removes a ``policy`` or a ``redrive_policy``. Give ``{}``.
  - >-
    sqs_queue - removing the KMS key turns SQS-managed encryption on. For an unencrypted queue, also set
    ``sqs_managed_sse_enabled: false``.
  - >-
    sqs_queue - a policy with a new condition that compares with empty text needs ``allow_widening: true``.
  - >-
    sqs_queue - ``omitted=reset`` refuses to lower ``message_retention_period`` while the queue holds messages. Write the value.
  - >-
    sqs_queue, sqs_queue_info - if SQS does not say whether a queue is missing or hidden, and ``sqs:ListQueues`` is denied,
    ``state=absent`` and a look-up by name fail instead of reporting no queue. Grant ``sqs:GetQueueUrl`` or ``sqs:ListQueues``.
minor_changes:
  - route53_zone - ``dnssec`` also takes the mapping that a result has under that key.
bugfixes:
  - >-
    route53_zone - a forced deletion that fails puts back the records, key-signing keys, DNSSEC and accelerated recovery.
    Once it has begun, neither ``wait_timeout`` nor an interruption leaves it half done.
  - >-
    route53_zone - ``force`` is refused before any write if the zone has a record set that the installed botocore could not
    send back exactly.
  - route53_zone - a new zone gets its tags and marks before its further VPCs are attached.
  - route53_zone, route53_records - across batches, an alias is deleted before its target, also where that is an alias.
  - >-
    route53_zone, sqs_queue - tags are added before others are removed. Tags that must go first, to stay within the limit, are
    put back if the write fails.
