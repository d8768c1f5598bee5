"""Entries that use most of what each kind has, for the golden files and for OpenTofu."""

from tests.resources.scw_support import ADMIN, OFFICE, TO_HTTPS
from tests.support.zones import A, B, C

HOSTILE = 'say "${aws:username}" %{ if x } $${y} %%{z} $$${w} \\ \\n $ % <&>\n\tcafé 日本 🙂'
SIGNALS = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Sid": "Events",
            "Effect": "Allow",
            "Principal": {"Service": ["sqs.amazonaws.com", "events.amazonaws.com"]},
            "Action": ["sqs:SendMessage"],
            "Resource": "*",
            "Condition": {
                "ArnEquals": {"aws:SourceArn": [{"$ref": "dead_letters.queue_arn"}, "arn:aws:sns:*:*:${aws:username}"]},
                "StringLike": {"aws:PrincipalTag/${x}": HOSTILE, "for": "x", "aws:PrincipalTag/ทำ": "y"},
            },
        }
    ],
}

AWS = {
    "dead_letters": {
        "sqs_queue": {"name": "orders-dlq", "redrive_allow_policy": {"redrivePermission": "allowAll"}},
    },
    "orders": {
        "sqs_queue": {
            "name": "orders",
            "visibility_timeout": 120,
            "message_retention_period": 300,
            "delay_seconds": 5,
            "receive_message_wait_time_seconds": 20,
            "policy": SIGNALS,
            "redrive_policy": {"deadLetterTargetArn": {"$ref": "dead_letters.queue_arn"}, "maxReceiveCount": "5"},
            "tags": {"kubernetes.io/cluster/a.example.com": "owned", "Équipe": "café", "n": "1", "empty": ""},
        },
    },
    "2nd jobs": {
        "sqs_queue": {
            "name": "jobs",
            "queue_type": "fifo",
            "content_based_deduplication": True,
            "deduplication_scope": "messageGroup",
            "fifo_throughput_limit": "perMessageGroupId",
            "maximum_message_size": 2048,
            "kms_master_key_id": "alias/jobs",
            "kms_data_key_reuse_period_seconds": 600,
            "tags": {"zone": {"$ref": "public.zone_id"}, "server": {"$ref": "public.name_servers.0"}},
        },
        "depends_on": ["internal"],
    },
    "public": {"route53_zone": {"zone": "Example.COM.", "comment": HOSTILE, "tags": {"team": "web"}}},
    "internal": {"route53_zone": {"zone": "internal.example.com", "vpc_id": A["id"], "vpc_region": A["region"]}},
}
ELSEWHERE = {
    "abroad": {
        "sqs_queue": {
            "name": "orders",
            "region": "ap-south-1",
            "sqs_managed_sse_enabled": False,
            "policy": {"Statement": {"Effect": "Deny", "Principal": {"AWS": "111122223333"}, "Action": "sqs:*"}},
            "tags": {"server": {"$ref": "internal.name_servers.0"}, "corp": {"$ref": "corp.zone_id"}},
        }
    },
    "reverse": {"route53_zone": {"zone": "0/25.2.0.192.in-addr.arpa"}},
    "corp": {"route53_zone": {"zone": "corp.example.com", "vpcs": [B, C], "lifecycle": "exists_and_validates"}},
}

GCE = {
    "web": {
        "gce_forwarding_rule": {
            "name": "web",
            "description": HOSTILE,
            "ip_address": "web-ip",
            "port_range": 80,
            "target": "web",
            "labels": {"team": "shop"},
        }
    },
    "steered": {
        "gce_forwarding_rule": {
            "name": "steered",
            "ip_address": {"$ref": "web.ip_address"},
            "port_range": "8000-8080",
            "target": "web-next",
            "source_ip_ranges": ["198.51.100.0/24", "192.0.2.0/24"],
        }
    },
    "api": {
        "gce_forwarding_rule": {
            "name": "api",
            "load_balancing_scheme": "INTERNAL",
            "backend_service": "internal-api",
            "subnetwork": "data",
            "ports": [443, 80],
            "allow_global_access": True,
            "service_label": "api",
        }
    },
    "apps": {
        "gce_router_nat": {
            "name": "apps",
            "router": "edge",
            "network": "main",
            "nat_ips": ["nat-a"],
            "subnetworks": [
                {
                    "name": "apps",
                    "source_ip_ranges_to_nat": ["PRIMARY_IP_RANGE", "LIST_OF_SECONDARY_IP_RANGES"],
                    "secondary_ip_range_names": ["pods"],
                }
            ],
            "min_ports_per_vm": 128,
            "udp_idle_timeout_sec": 60,
            "log_config": {"enable": True, "filter": "ERRORS_ONLY"},
            "rules": [
                {
                    "rule_number": 10,
                    "description": HOSTILE,
                    "match": "destination.ip == '192.0.2.1'",
                    "action": {"source_nat_active_ips": ["nat-b"]},
                }
            ],
        }
    },
    "data": {
        "gce_router_nat": {
            "name": "data",
            "router": "edge",
            "network": "main",
            "subnetworks": ["data"],
            "auto_network_tier": "STANDARD",
            "enable_dynamic_port_allocation": True,
            "max_ports_per_vm": 1024,
        }
    },
}

SCALEWAY = {
    "www": {
        "scw_lb_frontend": {
            "lb": "demo",
            "name": "www",
            "backend": "web",
            "inbound_port": 443,
            "timeout_client": "1m30s",
            "certificate_ids": ["5ca1e000-0000-4000-8000-000000000031"],
            "enable_http3": True,
            "enable_access_logs": True,
            "connection_rate_limit": 50,
            "acls": [OFFICE | {"name": HOSTILE}, ADMIN, TO_HTTPS],
        }
    }
}
