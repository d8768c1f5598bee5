---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: >-
        The first release. It has the modules ``sqs_queue``, ``route53_zone``, ``gce_forwarding_rule``,
        ``gce_router_nat`` and ``scw_lb_frontend`` with their ``_info`` modules, ``stack`` and ``export``, the callback
        ``plan``, the roles ``stack`` and ``queue_with_dead_letters``, and the playbook ``stack``.
    release_date: "2026-12-25"
