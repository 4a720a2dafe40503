"""The stored corpus: every post, read and tokenised once. All later steps read this."""
