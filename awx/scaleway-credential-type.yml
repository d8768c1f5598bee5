---
name: Scaleway
description: An API key for the Scaleway modules of converge.cloud
kind: cloud
inputs:
  fields:
    - id: access_key
      label: Access key
      type: string
    - id: secret_key
      label: Secret key
      type: string
      secret: true
    - id: project_id
      label: Project ID
      type: string
    - id: zone
      label: Default zone
      type: string
      help_text: Such as fr-par-1. Without it, each task or entry names its zone.
  required: [access_key, secret_key, project_id]
injectors:
  env:
    SCW_ACCESS_KEY: "{{ access_key }}"
    SCW_SECRET_KEY: "{{ secret_key }}"
    SCW_DEFAULT_PROJECT_ID: "{{ project_id }}"
    SCW_DEFAULT_ZONE: "{{ zone }}"
