"""Fill a whole bucket of clips: plan once, fill shards side by side, and sum up."""
