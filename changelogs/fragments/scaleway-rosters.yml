---
breaking_changes:
  - >-
    stack - a Scaleway frontend, backend or certificate no longer belongs to the stack of its load balancer, but to the
    one that lists it, which enters it in that load balancer's tags ``converge-roster``. The first run shows this as a
    change of ``owner``. Apply each stack once before you remove entries, since parts that it does not list are left alone.
    Other tools that set the load balancer's tags have to keep these.
  - >-
    stack - a stray load balancer is refused if it has parts that are not pruned with it, or if another entry takes its
    address. Give those parts, or the load balancer, an entry with ``state=absent``.
  - >-
    stack - with no ``project_id``, Scaleway strays are pruned only in the projects of the stack's entries. Set it for a
    teardown that has no entries.
  - >-
    export - ``discover.name_pattern`` also takes the frontends, backends and certificates of a load balancer whose name
    matches. Leave them out with ``discover.kinds``.
bugfixes:
  - stack - a renamed Scaleway frontend is put back, with its ACLs and certificates, if its successor is not created.
  - stack - a Scaleway stray whose name begins or ends with white space no longer blocks the stack.
