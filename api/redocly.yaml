# For "redocly lint openapi.json", run in this folder.
extends: [recommended-strict]
rules:
  # The project states no licence.
  info-license: off
  info-license-strict: off
