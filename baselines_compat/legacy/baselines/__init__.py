"""Where OpenAI baselines had signatures or behaviour of its own."""
