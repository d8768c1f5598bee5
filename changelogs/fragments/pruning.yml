---
breaking_changes:
  - >-
    stack - a named stack is refused if resources bear its name and it lists none of them. If they are its own, as when its
    only entry is renamed, set ``takeover=true`` for one run. Otherwise give it a name of its own.
  - >-
    stack - pruning refuses a queue that holds messages or receives dead letters, an external IP, a network, a subnetwork
    and a target pool with instances. List the resource with ``state=absent`` to delete it, or with ``state=released`` to
    keep it. Pruning a queue needs ``sqs:ListDeadLetterSourceQueues``.
  - >-
    stack - pruning more than 3 resources and more than 30% of what the stack owns is refused, in a teardown too. Set
    ``max_deletes`` to allow it.
  - >-
    stack - a Google stray in a region that has no entry is only reported. Name the project in ``prune_in`` to prune all its
    regions.
  - >-
    stack - a NAT belongs to the stack that listed it, and no longer to the one in its router's description. The first run
    enters each listed NAT in a roster there, which needs ``compute.routers.update``. Delete NATs that were already out of
    the list with ``state=absent``.
  - >-
    stack - a named stack refuses ``protect=true`` on an entry that cannot store it and could be pruned, such as a NAT or a
    target pool. Set ``protect`` on the stack, or on the load balancer or zone that the entry is part of.
  - >-
    export - discovery leaves out, with a warning, what Kubernetes or Terraform has marked. To take over from Terraform,
    ask for its label, as in ``discover.tags.goog-terraform-provisioned="true"``.
  - >-
    stack role - with ``stack_per_host``, two hosts cannot have the same ``stack_owner``. Put the host's name into it, and
    set ``stack_takeover=true`` for one run to move the marks.
  - >-
    stack - a new entry that takes a stray's port is refused if it lacks a restriction that the stray had, such as its
    ``acls``. Give the entry that setting, or set ``allow_widening=true``.
minor_changes:
  - Every resource module and stack entry takes ``state=released``, which removes the stack's mark and keeps the resource.
  - stack - a deletion that depends on an earlier task's unknown value is in a dry run's plan, marked as ``possible``.
  - stack - the entries that can never be pruned are named when the stack first meets them.
  - The plan report names the account or project of a deletion that is not in the caller's own.
  - export - a resource that still belongs to a stack gives a warning to release it first.
bugfixes:
  - stack - a stray that made way for an entry is put back if that entry fails or the run is interrupted.
  - stack - nothing is pruned while an entry is unreadable, and ``max_deletes`` also holds for the writes that are made.
  - stack - a teardown with nowhere to search uses the environment's places, or is refused.
  - stack - runs of one name on one machine take turns.
