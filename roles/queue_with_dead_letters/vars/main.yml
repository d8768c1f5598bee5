---
# An empty one would mean another queue. The module checks the variables that are passed on to it as they are.
queue_with_dead_letters_faults: >-
  {%- set faults = [] -%}
  {%- for suffix in ['name', 'dead_letter_name', 'fifo', 'state', 'region', 'aws'] -%}
  {%- set name = 'queue_with_dead_letters_' ~ suffix -%}
  {%- set value = query('ansible.builtin.vars', name, default='not set') | first | default('not set') -%}
  {%- if value in [none, '', [], {}] -%}
  {%- set _ = faults.append(name ~ ' is empty. Give it a value, or leave it undefined.') -%}
  {%- elif suffix in ['name', 'dead_letter_name'] and value is not string and (value != omit or suffix == 'name') -%}
  {%- set _ = faults.append(name ~ ' must be text, but YAML read it as ' ~ value ~ '. Quote it.') -%}
  {%- endif -%}
  {%- endfor -%}
  {{ faults }}

# The argument spec takes more words for true than the filter bool does.
queue_with_dead_letters_true_words: ["true", "yes", "on", "y", "t", "1", "1.0"]
queue_with_dead_letters_is_fifo: >-
  {{ queue_with_dead_letters_fifo | string | trim | lower in queue_with_dead_letters_true_words }}
queue_with_dead_letters_may_widen: >-
  {{ queue_with_dead_letters_allow_widening | default(false) | string | trim | lower in queue_with_dead_letters_true_words }}

queue_with_dead_letters_stem: "{{ queue_with_dead_letters_name | regex_replace('[.]fifo$', '') }}"
queue_with_dead_letters_suffix: >-
  {{ '.fifo' if queue_with_dead_letters_is_fifo or queue_with_dead_letters_name.endswith('.fifo') else '' }}
queue_with_dead_letters_dead_letter_stem: >-
  {{ (queue_with_dead_letters_stem ~ '-dlq' if queue_with_dead_letters_dead_letter_name | default(omit) == omit
      else queue_with_dead_letters_dead_letter_name) | regex_replace('[.]fifo$', '') }}

queue_with_dead_letters_connection: >-
  {{ ({} if queue_with_dead_letters_aws | default(omit) == omit else queue_with_dead_letters_aws)
     | combine({} if queue_with_dead_letters_region | default(omit) == omit else {'region': queue_with_dead_letters_region}) }}

# Each is one expression, since before ansible-core 2.19 a template of its own turns a number or null into text.
queue_with_dead_letters_settings_of_both: >-
  {{ {'kms_master_key_id': queue_with_dead_letters_kms_master_key_id | default(omit),
      'tags': queue_with_dead_letters_tags | default(omit),
      'purge_tags': queue_with_dead_letters_purge_tags | default(omit)} }}
queue_with_dead_letters_settings_of_queue: >-
  {{ {'visibility_timeout': queue_with_dead_letters_visibility_timeout | default(omit),
      'message_retention_period': queue_with_dead_letters_message_retention_period | default(omit),
      'content_based_deduplication': queue_with_dead_letters_content_based_deduplication | default(omit)} }}
queue_with_dead_letters_dead_letters:
  name: "{{ queue_with_dead_letters_dead_letter_stem }}{{ queue_with_dead_letters_suffix }}"
  message_retention_period: "{{ queue_with_dead_letters_dead_letter_retention_period }}"
  redrive_allow_policy:
    redrivePermission: byQueue
    sourceQueueArns: ["{{ queue_with_dead_letters_found.queue_arn }}"]
queue_with_dead_letters_queue:
  name: "{{ queue_with_dead_letters_stem }}{{ queue_with_dead_letters_suffix }}"
  redrive_policy:
    deadLetterTargetArn: { $ref: dead_letters.queue_arn }
    maxReceiveCount: "{{ queue_with_dead_letters_max_receive_count }}"
  policy: "{{ queue_with_dead_letters_policy if queue_with_dead_letters_services or queue_with_dead_letters_old_grants else omit }}"

# Ansible also accepts a comma-separated string for a list.
queue_with_dead_letters_services: "{{ [queue_with_dead_letters_senders] | flatten | join(',') | split(',') | map('trim') | select | list }}"
queue_with_dead_letters_sources: "{{ [queue_with_dead_letters_sender_arns] | flatten | join(',') | split(',') | map('trim') | select | list }}"

# The role owns one statement of the queue's policy, and keeps the others as they are.
queue_with_dead_letters_sid: QueueWithDeadLettersSenders
queue_with_dead_letters_found: "{{ queue_with_dead_letters_lookup.resources.queue }}"
queue_with_dead_letters_old_policy: "{{ queue_with_dead_letters_found.policy or {'Version': '2012-10-17', 'Statement': []} }}"
queue_with_dead_letters_grant:
  Sid: "{{ queue_with_dead_letters_sid }}"
  Effect: Allow
  Principal:
    Service: "{{ queue_with_dead_letters_services }}"
  Action: sqs:SendMessage
  Resource: "{{ queue_with_dead_letters_found.queue_arn }}"
  Condition: >-
    {{ {'ArnLike': {'aws:SourceArn': queue_with_dead_letters_sources}} if queue_with_dead_letters_sources
       else {'StringEquals': {'aws:SourceAccount': queue_with_dead_letters_account}} }}
queue_with_dead_letters_account: "{{ queue_with_dead_letters_found.queue_arn | regex_replace('^arn:([^:]*:){3}|:[^:]*$', '') }}"
queue_with_dead_letters_old_grants: >-
  {{ queue_with_dead_letters_old_policy.Statement | selectattr('Sid', 'defined')
     | selectattr('Sid', 'eq', queue_with_dead_letters_sid) | list }}
queue_with_dead_letters_lifts_limit: >-
  {{ queue_with_dead_letters_services | length > 0 and queue_with_dead_letters_sources | length == 0
     and queue_with_dead_letters_old_grants | selectattr('Condition', 'defined')
         | rejectattr('Condition', 'in', [{}, queue_with_dead_letters_grant.Condition]) | list | length > 0 }}
queue_with_dead_letters_statements: >-
  {{ queue_with_dead_letters_old_policy.Statement | reject('in', queue_with_dead_letters_old_grants) | list
     + ([queue_with_dead_letters_grant] if queue_with_dead_letters_services else []) }}
queue_with_dead_letters_policy: >-
  {{ queue_with_dead_letters_old_policy | combine({'Statement': queue_with_dead_letters_statements})
     if queue_with_dead_letters_statements else {} }}
