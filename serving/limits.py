"""The limits that the embedded server and TF Serving's batching config share."""

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_ROW_CHARACTERS = 100_000
MAX_QUERY_CHARACTERS = 20_000
"""The most in a question that has no blank, and how much of a search's text is read."""
MAX_BATCH_ROWS = 1024
MAX_QUEUED_BATCHES = 4
MAX_QUEUED_ROWS = MAX_QUEUED_BATCHES * MAX_BATCH_ROWS
MAX_QUEUED_BYTES = 16 * MAX_REQUEST_BYTES
BATCH_THREADS = 2
