# One vector for each document from a pretrained network, which is downloaded on first use.
# It needs: pip install 'reprkit[transformer]'
steps:
  - transformer:
      # model: intfloat/e5-small-v2  # by default, a MiniLM that suits the language
      per: document  # token gives a vector for each token, in its context
  - normalize
