# Synedre's policy. Changes apply at once. Secrets belong in the environment, never here.
version: 1

# When discovery ends, draft the implementation travaux for an operator to review.
auto_explode:
  enabled: true
