---
breaking_changes:
  - >-
    An option that chooses the resource, its place or the account is refused when it is null or empty, also in
    ``module_defaults``. That includes ``region``, ``project``, ``zone``, ``project_id``, ``profile``, ``assume_role``, the
    keys and endpoints, and a stack's ``aws``, ``gcp`` and ``scaleway``. To leave one out when its variable is empty, write
    ``"{{ value | default(omit, true) }}"``.
  - >-
    A guard is refused when it is null or empty. These are ``state``, ``lifecycle``, ``protect``, ``ignore_tag_prefixes``,
    ``ignore_label_prefixes`` and ``scopes``, and a stack's ``name``, ``targets`` and ``max_deletes``. Give a value, or use
    ``omit``.
  - >-
    A null or empty restriction, such as a firewall rule's ``ports`` or ``target_tags``, is refused on a new resource and
    wherever it would widen access. So is an ``omitted=reset`` that would widen access. Leave the option out, spell the
    access out, or set ``allow_widening=true``.
  - >-
    A number or a boolean is refused where text belongs, as in a name, a description, or the key or value of a tag or label.
    Put the text in quotes; for a variable, add ``| string``. Check the value that earlier runs stored, since YAML reads
    ``010`` as 8 and ``no`` as false.
  - >-
    An option that is given under two of its names with different values is refused, where the alias used to win. Give
    only one. In a result that is given back, an edit under the option's own name takes effect.
  - >-
    A queue or zone whose tags may not be read is no longer deleted, since it may be protected. Grant
    ``sqs:ListQueueTags`` or ``route53:ListTagsForResource``, or add ``protect=false`` to the task.
  - >-
    The result key ``protect`` is true only if the protection is stored in the cloud, and null if the tags could not be
    read. To learn whether a task set the option, look at the task's own variable.
  - >-
    gce_firewall - adding ``source_tags`` or ``source_service_accounts`` to a rule that stays open to every address is
    refused unless the task names ``source_ranges``. Set ``source_ranges=[]`` to close the rule, or list the ranges.
  - >-
    route53_record, route53_records - ``private_zone=true`` or ``vpc_id`` beside the ``hosted_zone_id`` of a public zone is
    refused, where it used to publish the record. Correct the id, or leave those options out.
  - >-
    sqs_queue - a policy that newly allows a service with an empty ``Condition`` is refused, since any account's topic or rule could
    then send. Fill the condition in, or take the key out if that is meant.
minor_changes:
  - Every resource module, and ``stack`` as a default for its entries, takes ``allow_widening``.
  - An item of an ``_info`` result can be given whole as the options of a task or an entry.
bugfixes:
  - Null counts as left out for an option that has choices or a default.
  - The mark ``converge-protect`` counts in any letter case, and anywhere in a description.
