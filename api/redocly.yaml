# For Redocly, which `make lint` runs.
extends: [recommended-strict]
rules:
  # The project states no licence.
  info-license: off
  info-license-strict: off
