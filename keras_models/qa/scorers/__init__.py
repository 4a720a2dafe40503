"""The sources of evidence for a blank. Every file here is found by `ClozeScorer.family`."""
