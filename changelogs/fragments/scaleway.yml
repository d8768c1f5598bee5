breaking_changes:
  - >-
    scw_lb_frontend - a null or empty ``acls``, ``certificate_ids``, ``connection_rate_limit`` or condition of a rule is
    refused on a new frontend and wherever it would widen access. Leave the option out with ``omit``, or set
    ``allow_widening: true``.
  - >-
    scw_lb, scw_lb_backend - the same goes for a null ``ssl_compatibility_level``, ``assign_flexible_ip`` or
    ``ssl_bridging``. Give the value, or leave the option out with ``omit``.
  - >-
    Scaleway modules - a null or empty ``name``, ``lb``, id, ``ip_ids`` or ``_info`` filter is refused. Leave the option
    out with ``omit``.
  - >-
    Scaleway modules - ``omitted: reset`` fails where it would remove denials, certificates or a rate limit, turn
    ``ssl_bridging`` off or lower the TLS level. Add those settings to the task, or set ``allow_widening: true``. It no
    longer detaches private networks; give ``private_networks: []`` for that.
  - >-
    scw_lb_frontend - an ``ip_subnet`` with host bits, such as ``192.0.2.7/3``, is refused. Write the address alone, or
    the first address of the block.
  - >-
    scw_lb_frontend - a rule that denies or redirects and inverts an HTTP filter alone is refused ahead of a rule with
    another action than its own or ``allow``, of a second such rule, or of an exception to a later denial. Move it to
    the end, or allow the wanted requests and then deny all.
  - >-
    scw_lb_frontend - creating a frontend that denies or redirects also creates and deletes a backend. Leave room for
    one more on the load balancer.
  - >-
    scw_lb_certificate, scw_lb_frontend - a certificate that has expired or is not valid yet is refused in place of a
    valid one. Give one that is valid now, or upload it under another name and add it beside the valid one.
  - >-
    scw_lb_backend - a health check on the old ``forward_port`` follows a change of that port. To keep it where it is,
    give ``health_check.port``.
  - >-
    scw_lb_backend - ``forward_protocol: tcp`` is refused while a frontend of the backend has rules with HTTP filters.
    Remove those rules in an earlier task or run.
security_fixes:
  - >-
    scw_lb_frontend - a rule that denies or redirects and inverts an HTTP filter alone was sent in a form that, by
    Scaleway's guide, never acts. It is now stored, and exported to Terraform, as two rules that are not inverted. Run
    the tasks that give such ``acls`` again to mend the live rules, and export them again.
  - >-
    scw_lb_frontend - a new frontend no longer serves its backend before it has its rules, and a change of port or
    backend is never served under the looser of the old and the new rules.
  - >-
    scw_lb_backend - a change of port or TLS together with the servers no longer reaches the old servers with the new
    settings.
bugfixes:
  - >-
    scw_lb - a private network that Scaleway refuses no longer costs the load balancer its old one.
  - >-
    scw_lb - ``private_networks`` takes the result of ``scw_lb_info`` also while an attachment is not ready.
  - >-
    scw_lb_backend - a change to a health check no longer writes defaults over its unset values. An HTTP check without a
    ``code`` returns null for it.
