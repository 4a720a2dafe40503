"""Mail and chat: each message is a post, in its thread."""
