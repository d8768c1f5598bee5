# Written by converge.cloud.export. It needs a default configuration for each of these providers:
#   hashicorp/aws, version 6 or later

resource "aws_sqs_queue" "_2nd_20_jobs" {
  name                              = "jobs.fifo"
  region                            = "us-east-1"
  fifo_queue                        = true
  max_message_size                  = 2048
  kms_master_key_id                 = "alias/jobs"
  kms_data_key_reuse_period_seconds = 600
  content_based_deduplication       = true
  deduplication_scope               = "messageGroup"
  fifo_throughput_limit             = "perMessageGroupId"

  tags = {
    server = aws_route53_zone.public.primary_name_server
    zone   = aws_route53_zone.public.zone_id
  }

  depends_on = [aws_route53_zone.internal]
}

resource "aws_sqs_queue" "abroad" {
  name                    = "orders"
  region                  = "ap-south-1"
  sqs_managed_sse_enabled = false

  policy = jsonencode({
    Statement = {
      Action = "sqs:*"
      Effect = "Deny"
      Principal = {
        AWS = "111122223333"
      }
    }
    Version = "2008-10-17"
  })

  tags = {
    corp   = "CORP-ID"
    server = trimsuffix(aws_route53_zone.internal.primary_name_server, ".")
  }

  depends_on = [
    aws_route53_zone_association.corp_vpc-0a1b2c3d4e5f60002,
    aws_route53_zone_association.corp_vpc-0a1b2c3d4e5f60003,
  ]
}

resource "aws_route53_zone_association" "corp_vpc-0a1b2c3d4e5f60002" {
  zone_id    = "CORP-ID"
  vpc_id     = "vpc-0a1b2c3d4e5f60002"
  vpc_region = "us-east-1"
}

import {
  to = aws_route53_zone_association.corp_vpc-0a1b2c3d4e5f60002
  id = "CORP-ID:vpc-0a1b2c3d4e5f60002:us-east-1"
}

resource "aws_route53_zone_association" "corp_vpc-0a1b2c3d4e5f60003" {
  zone_id    = "CORP-ID"
  vpc_id     = "vpc-0a1b2c3d4e5f60003"
  vpc_region = "eu-west-1"
}

resource "aws_sqs_queue" "dead_letters" {
  name   = "orders-dlq"
  region = "us-east-1"

  redrive_allow_policy = jsonencode({
    redrivePermission = "allowAll"
  })
}

resource "aws_route53_zone" "internal" {
  name    = "internal.example.com"
  comment = ""

  vpc {
    vpc_id     = "vpc-0a1b2c3d4e5f60001"
    vpc_region = "us-east-1"
  }
}

resource "aws_sqs_queue" "orders" {
  name                       = "orders"
  region                     = "us-east-1"
  visibility_timeout_seconds = 120
  message_retention_seconds  = 300
  delay_seconds              = 5
  receive_wait_time_seconds  = 20

  policy = jsonencode({
    Statement = [
      {
        Action = ["sqs:SendMessage"]
        Condition = {
          ArnEquals = {
            "aws:SourceArn" = [aws_sqs_queue.dead_letters.arn, "arn:aws:sns:*:*:$${aws:username}"]
          }
          StringLike = {
            "aws:PrincipalTag/$${x}"   = "say \"$${aws:username}\" %%{ if x } $$${y} %%%{z} $$$${w} \\ \\n $ % <&>\n\tcafé 日本 🙂"
            "aws:PrincipalTag/ท\u0e33" = "y"
            "for"                      = "x"
          }
        }
        Effect = "Allow"
        Principal = {
          Service = ["sqs.amazonaws.com", "events.amazonaws.com"]
        }
        Resource = "*"
        Sid      = "Events"
      },
    ]
    Version = "2012-10-17"
  })

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead_letters.arn
    maxReceiveCount     = 5
  })

  tags = {
    empty                                 = ""
    "kubernetes.io/cluster/a.example.com" = "owned"
    n                                     = "1"
    "Équipe"                              = "café"
  }
}

resource "aws_route53_zone" "public" {
  name    = "example.com"
  comment = "say \"$${aws:username}\" %%{ if x } $$${y} %%%{z} $$$${w} \\ \\n $ % <&>\n\tcafé 日本 🙂"

  tags = {
    team = "web"
  }
}

resource "aws_route53_zone" "reverse" {
  name    = "0\\05725.2.0.192.in-addr.arpa"
  comment = ""
}
