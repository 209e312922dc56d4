"""The GitHub Action: the bot's check and review, run once by a workflow. It imports neither Redis nor Flask."""
