"""What stable-baselines and OpenAI baselines offered besides their algorithms."""
