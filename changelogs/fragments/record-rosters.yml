breaking_changes:
  - >-
    stack - with ``prune=delete``, each listed record set is entered in the TXT set ``_converge.STACK`` of its zone, and
    is deleted when its entry or item leaves the list. The first run enters the listed sets and deletes none. Allow that
    name in IAM policies that limit record names, and have other DNS tools ignore it. If only a wildcard serves
    ``STACK.ZONE``, give that name its own sets first. To keep a set that leaves the list, apply ``state=released`` to
    it.
  - >-
    route53_records - ``purge_records`` refuses to delete more than 3 sets and more than 30% of a zone's, in a zone of
    any size. Set ``force=true``, or ``max_deletes`` on the stack.
  - >-
    route53_records - ``purge_records`` deletes nothing in a protected zone, and so needs
    ``route53:ListTagsForResource``. Grant that or set ``protect=false``. In a protected zone, delete a set with
    ``state=absent``.
  - >-
    route53_record, route53_records - a TXT set named ``_converge.NAME`` directly below the zone cannot be written, and
    is neither purged nor exported. Choose another name.
minor_changes:
  - route53_record - a stack changes the sets on its roster without ``overwrite``.
  - route53_record_info - without ``record``, each set has its stack as ``owner``.
