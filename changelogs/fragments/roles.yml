---
breaking_changes:
  - >-
    stack role - a variable that is null, ``""``, ``[]`` or ``{}`` is refused, unless it is one of ``stack_parallelism``,
    ``stack_wait_timeout``, ``stack_takeover``, ``stack_allow_widening`` and ``stack_prune_in``. Leave it undefined to
    get its default.
  - >-
    stack role - ``stack_owner`` and ``stack_name`` must be text. Quote a name such as ``"2024"``. Under AWX with
    ansible-core 2.19 or later, set it in the playbook, since a survey's or a launch's variables lose their quotes.
  - >-
    stack role - a host whose stack or guards differ from the first host's fails the role in every mode, where it gave
    a warning. Set ``stack_per_host: true``, or run the role for one host only.
  - >-
    queue_with_dead_letters role - without ``sender_arns``, the senders may send only for resources of the queue's own
    account (``aws:SourceAccount``), and the next run changes existing queues accordingly. Before that run, list in
    ``queue_with_dead_letters_sender_arns`` the sources of a queue that has any in another account, or whose service does
    not pass that key. Their messages are denied otherwise.
  - >-
    queue_with_dead_letters role - dropping ``sender_arns`` from a queue that has them is refused. Set
    ``queue_with_dead_letters_allow_widening: true`` for that run. For no ARNs, give ``[]`` in place of ``""``.
  - >-
    queue_with_dead_letters role - an empty ``name``, ``dead_letter_name``, ``region``, ``aws`` or ``purge_tags`` is
    refused; leave the variable undefined. A name or tag that YAML read as a number or a boolean is refused; quote it.
  - >-
    export - an export with no resources no longer empties an existing ``dest``. Delete the file first if that is meant.
    A discovery that finds nothing writes no file.
  - >-
    export - a protected resource gets ``prevent_destroy`` in Terraform, and ``DeletionPolicy: Retain`` in
    CloudFormation. To let the other tool delete it, apply ``protect: false`` and export again.
  - >-
    export - if no task can give a setting that restricts access, a discovery leaves out the whole resource, and
    ``format: stack`` refuses its entry. Write that entry by hand.
  - >-
    plan callback - the playbook does not start if an earlier report cannot be replaced. Make its folder writable, or
    name another file.
security_fixes:
  - >-
    stack role - under ``--check`` with ``check_mode: false``, the stack was written in spite of ``stack_require_plan``.
    The words ``y`` and ``t`` also switched that guard off.
  - stack role - terminal escapes in a name from the cloud are shown escaped.
  - plan callback - a report keeps its file's mode, so a private one no longer becomes readable by all.
bugfixes:
  - >-
    stack role - under a ``check_mode: true`` keyword, mode ``apply`` reports and publishes a plan, not an apply.
  - stack role - a stack whose name looks like a number finds its plan's id among AWX's artifacts.
  - plan callback - a link is followed, and a pipe, a device or the run's own log is never replaced by the report.
minor_changes:
  - roles - added ``stack_allow_widening`` and ``queue_with_dead_letters_allow_widening``.
  - stack - the result's ``overview`` has the writes, the drift and the unresolved references as lines that are safe to print.
