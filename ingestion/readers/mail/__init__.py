"""Mail, as one message or a whole mailbox."""
